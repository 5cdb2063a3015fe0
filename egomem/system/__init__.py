"""What egomem needs of the computer: its clock, files, threads, settings and services."""
