"""A network camera on loopback: RTSP with a password, and H.264 over the same TCP connection or over UDP."""

import base64
import re
import socket
import socketserver
import struct
import threading
import time
from contextlib import suppress

import av

from tests.footage import scene

PASSWORD = "s3cret-pw"
FPS = 10
_SDP = "v=0\r\ns={}\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"


class Camera(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, title="camera", tls=None, only_udp=False):
        """It sends its `title` in Latin-1. `tls` is an `ssl.SSLContext`."""
        super().__init__(("127.0.0.1", 0), _Session)
        self.title, self.only_udp = title, only_udp
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        scheme = "rtsps" if tls else "rtsp"
        self.url = f"{scheme}://admin:{PASSWORD}@127.0.0.1:{self.server_address[1]}/live?key={PASSWORD}"
        self.colour, self.plays, self.hang_up = None, 0, threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Session(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            while request := "".join(iter(lambda: self.rfile.readline().decode().lstrip("\r\n"), "")):
                if self._reply(request) == "PLAY":
                    return self._play()

    def _reply(self, request):
        method, status, headers, body = request.split()[0], "200 OK", "Session: 1\r\n", ""
        if base64.b64encode(f"admin:{PASSWORD}".encode()).decode() not in request:
            method, status, headers = None, "401 Unauthorized", 'WWW-Authenticate: Basic realm="camera"\r\n'
        elif method == "DESCRIBE":
            body = _SDP.format(self.server.title)
        elif method == "SETUP" and self.server.only_udp:
            if ports := re.search(r"client_port=(\d+)-\d+", request):
                self.udp_port = int(ports[1])
                headers += f"Transport: RTP/AVP;unicast;{ports[0]}\r\n"
            else:
                status = "461 Unsupported Transport"
        elif method == "SETUP":
            headers += "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n"
        number = re.search(r"CSeq: (\d+)", request)[1]
        headers += f"CSeq: {number}\r\nContent-Length: {len(body)}\r\n"
        self.wfile.write(f"RTSP/1.0 {status}\r\n{headers}\r\n{body}".encode("latin-1"))
        return method

    def _play(self):
        self.server.plays += 1
        self.server.hang_up.clear()
        codec = av.CodecContext.create("libx264", "w")
        codec.width, codec.height, codec.pix_fmt, codec.gop_size = 320, 180, "yuv420p", FPS
        codec.options, codec.framerate = {"tune": "zerolatency", "threads": "1"}, FPS
        began, sent = time.monotonic(), 0
        while not self.server.hang_up.wait(1 / FPS):
            at_s = time.monotonic() - began
            frame = av.VideoFrame.from_ndarray(
                scene(at_s, [(self.server.colour, 0, 1e9)] if self.server.colour else ()), format="rgb24"
            )
            frame.pts = round(at_s * 1000)
            units = [
                unit
                for packet in codec.encode(frame)
                for unit in re.split(b"\0?\0\0\1", bytes(packet))
                if unit
            ]
            for unit in units:
                sent += 1
                header = struct.pack(">BBHII", 0x80, 96 | (unit is units[-1]) << 7, sent, frame.pts * 90, 1)
                self._send(header + unit)

    def _send(self, packet):
        if self.server.only_udp:
            with socket.socket(type=socket.SOCK_DGRAM) as udp:
                udp.sendto(packet, (self.client_address[0], self.udp_port))
        else:
            self.wfile.write(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
