"""Write bags as a robot would."""

import math

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from ruamel.yaml import YAML

OPTICAL = (-0.5, 0.5, -0.5, 0.5)  # from a body's axes to a camera's


class Messages:
    def __init__(self, ros=2):
        self.ros, self.store = ros, get_typestore(Stores.ROS1_NOETIC if ros == 1 else Stores.ROS2_JAZZY)
        if "tf2_msgs/msg/TFMessage" not in self.store.types:
            self.store.register(
                get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
            )

    def make(self, name, *fields):
        package, kind = name.split("/")
        return self.store.types[f"{package}/msg/{kind}"](*fields)

    def header(self, at_s, frame):
        stamp = self.make("builtin_interfaces/Time", *divmod(round(at_s * 1e9), 10**9))
        return self.make("std_msgs/Header", *([0] if self.ros == 1 else []), stamp, frame)

    def image(self, at_s, array, encoding="rgb8", size=None, padding=0):
        rows = np.pad(
            np.ascontiguousarray(array).reshape(len(array), -1).view(np.uint8), ((0, 0), (0, padding))
        )
        width, height = size or array.shape[1::-1]
        header = self.header(at_s, "camera_optical")
        return self.make("sensor_msgs/Image", header, height, width, encoding, 0, rows.shape[1], rows.ravel())

    def compressed(self, at_s, data, kind):
        return self.make(
            "sensor_msgs/CompressedImage",
            self.header(at_s, "camera_optical"),
            kind,
            np.frombuffer(data, np.uint8),
        )

    def _parts(self, point_type, xyz, turn):
        turn = turn if isinstance(turn, tuple) else (0.0, 0.0, math.sin(turn / 2), math.cos(turn / 2))
        return self.make(point_type, *map(float, xyz)), self.make("geometry_msgs/Quaternion", *turn)

    def tf(self, at_s, parent, child, xyz, turn=0.0):
        transform = self.make("geometry_msgs/Transform", *self._parts("geometry_msgs/Vector3", xyz, turn))
        stamped = self.make("geometry_msgs/TransformStamped", self.header(at_s, parent), child, transform)
        return self.make("tf2_msgs/TFMessage", [stamped])

    def pose(self, at_s, frame, xyz, yaw=0.0):
        pose = self.make("geometry_msgs/Pose", *self._parts("geometry_msgs/Point", xyz, yaw))
        return self.make("geometry_msgs/PoseStamped", self.header(at_s, frame), pose)

    def odometry(self, at_s, xyz, yaw=0.0):
        pose = self.make("geometry_msgs/PoseWithCovariance", self.pose(at_s, "", xyz, yaw).pose, np.zeros(36))
        still = self.make("geometry_msgs/Vector3", 0.0, 0.0, 0.0)
        twist = self.make(
            "geometry_msgs/TwistWithCovariance", self.make("geometry_msgs/Twist", still, still), np.zeros(36)
        )
        return self.make("nav_msgs/Odometry", self.header(at_s, "odom"), "base_link", pose, twist)

    def write(self, path, rows, storage="MCAP"):
        """`rows` holds (topic, log time, message)."""
        if self.ros == 1:
            writer, serialize = rosbag1.Writer(path), self.store.serialize_ros1
        else:
            writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
            serialize = self.store.serialize_cdr
        with writer:
            connections = {}
            for topic, log_s, message in sorted(rows, key=lambda row: row[1]):
                if topic not in connections:
                    connections[topic] = writer.add_connection(
                        topic, message.__msgtype__, typestore=self.store
                    )
                writer.write(connections[topic], round(log_s * 1e9), serialize(message, message.__msgtype__))
        return path

    def write_split(self, folder, rows, split_s):
        """Two files and one index, as `ros2 bag record --max-bag-duration` leaves them."""
        folder.mkdir()
        whole = self.write(folder.with_name("whole"), rows)
        index = YAML(typ="safe").load(whole / "metadata.yaml")
        about, names = (
            index["rosbag2_bagfile_information"],
            [f"{folder.name}_{number}.mcap" for number in (0, 1)],
        )
        for late, name in enumerate(names):
            part = self.write(
                folder.with_name(f"part{late}"), [row for row in rows if (row[1] >= split_s) == late]
            )
            next(part.glob("*.mcap")).rename(folder / name)
        about["relative_file_paths"], about["files"] = (
            names,
            [about["files"][0] | {"path": name} for name in names],
        )
        YAML(typ="safe").dump(index, folder / "metadata.yaml")
        return folder
