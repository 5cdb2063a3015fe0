"""ROS 1 and ROS 2 bags, read without ROS. This package needs the extra `ros`."""
