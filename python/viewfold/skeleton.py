"""The 14-joint human skeleton that motion capture and 2-D pose data have in common."""

JOINTS = (
    "r_ankle", "r_knee", "r_hip", "l_hip", "l_knee", "l_ankle",
    "r_wrist", "r_elbow", "r_shoulder", "l_shoulder", "l_elbow", "l_wrist",
    "neck", "head_top",
)  # fmt: skip
"""The joints, in the order of Leeds Sports Pose. Right and left are the body's own."""

EDGES = (
    (0, 1), (1, 2), (2, 3), (3, 4), (4, 5),
    (6, 7), (7, 8), (8, 12), (12, 9), (9, 10), (10, 11),
    (12, 13), (2, 8), (3, 9),
)  # fmt: skip
"""The pairs of joints that a stick figure connects."""
