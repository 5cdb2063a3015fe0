"""One way to read every kind of bag."""

import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import zstandard
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.msg import normalize_msgtype

from egomem.errors import EgomemError, InputError
from egomem.sources.base import unreadable
from egomem.sources.kinds import PACKED_SUFFIXES

# Bags from before ROS 2 Iron do not say what their messages look like, and these are not part of ROS.
_CAMERA_MESSAGES = {
    "foxglove_msgs/msg/CompressedVideo": "builtin_interfaces/Time timestamp, string frame_id, uint8[] data, "
    "string format",
    "foxglove_msgs/msg/CompressedImage": "builtin_interfaces/Time timestamp, string frame_id, uint8[] data, "
    "string format",
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": "std_msgs/Header header, int32 width, int32 height, "
    "string encoding, uint64 pts, uint8 flags, bool is_bigendian, uint8[] data",
}


@dataclass(frozen=True)
class Message:
    topic: str
    log_s: float
    body: Any

    @property
    def header_s(self) -> float:
        return stamp_s(self.body.header.stamp if hasattr(self.body, "header") else self.body.timestamp)


@dataclass(frozen=True)
class Bag:
    types: dict[str, str]  # of each topic, without its package, such as Image
    end_s: float  # in log time
    messages: Callable[[Collection[str]], Iterator[Message]]  # of these topics, in log order


def stamp_s(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    try:
        with ExitStack() as opened:
            is_packed = path.suffix.lower() in PACKED_SUFFIXES and not path.is_dir()
            plain = opened.enter_context(_unpacked(path)) if is_packed else path
            if plain.suffix.lower() == ".mcap" and not plain.is_dir():
                reader = make_reader(opened.enter_context(plain.open("rb")))
                if reader.get_header().profile != "ros2":
                    yield _ros1_in_mcap(path, reader)
                    return
            any_reader = AnyReader([plain], default_typestore=_known_types())
            yield _through_rosbags(opened.enter_context(any_reader))
    except EgomemError:
        raise
    except Exception as error:  # each storage format's library has errors of its own
        if isinstance(error, OSError) and error.errno is not None and error.filename:
            raise unreadable(path, error) from error
        cause = str(error).rstrip(".")[:200] or "it ends too early"
        raise InputError(
            f"{path}: the bag cannot be read ({cause}). If its recorder was killed, repair it with "
            "`rosbag reindex`, `ros2 bag reindex` or `mcap recover`."
        ) from error


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    """A bag is read from its end, which a compressed stream does not allow."""
    with TemporaryDirectory(prefix="egomem-") as folder, zstandard.open(path, "rb") as packed:
        plain = Path(folder, path.stem)
        try:
            with plain.open("wb") as file:
                shutil.copyfileobj(packed, file)
        except OSError as error:
            raise InputError(
                f"{path}: cannot unpack it into {gettempdir()} ({error.strerror}). Set TMPDIR to a folder "
                "with room, or unpack it yourself with `zstd -d`."
            ) from error
        yield plain


def _known_types() -> Any:
    store = get_typestore(Stores.LATEST)
    for name, fields in _CAMERA_MESSAGES.items():
        store.register(get_types_from_msg(fields.replace(", ", "\n"), name))
    return store


def _through_rosbags(reader: AnyReader) -> Bag:
    def messages(topics: Collection[str]) -> Iterator[Message]:
        if connections := [each for each in reader.connections if each.topic in topics]:
            for connection, log_ns, data in reader.messages(connections):
                # rosbag2 can also compress each message, and says so only in its metadata.yaml.
                if reader.is2 and data[:4] == zstandard.FRAME_HEADER:
                    data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
                yield Message(connection.topic, log_ns / 1e9, reader.deserialize(data, connection.msgtype))

    # A type without a definition keeps its package, so that it is not taken for ROS's own of that name.
    short_names = {name: name.rpartition("/")[2] for name in reader.typestore.types}
    types = {each.topic: short_names.get(each.msgtype, each.msgtype) for each in reader.connections}
    return Bag(types, reader.end_time / 1e9, messages)


def _ros1_in_mcap(path: Path, reader: Any) -> Bag:
    """rosbags refuses this container, but can decode what is in it."""
    summary, store = reader.get_summary(), get_typestore(Stores.EMPTY)
    channels = [each for each in summary.channels.values() if each.message_encoding == "ros1"]
    if not channels:
        raise InputError(
            f"{path}: this MCAP file holds no ROS messages. Give one that ROS 1 or ROS 2 recorded."
        )
    schemas = {each.topic: summary.schemas[each.schema_id] for each in channels}
    for schema in schemas.values():
        store.register(get_types_from_msg(schema.data.decode(), normalize_msgtype(schema.name)))

    def messages(topics: Collection[str]) -> Iterator[Message]:
        for schema, channel, message in reader.iter_messages(topics) if topics else ():
            body = store.deserialize_ros1(message.data, normalize_msgtype(schema.name))
            yield Message(channel.topic, message.log_time / 1e9, body)

    types = {topic: schema.name.rpartition("/")[2] for topic, schema in schemas.items()}
    return Bag(types, summary.statistics.message_end_time / 1e9, messages)
