import struct

import ezc3d
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

import viewfold as vf
from viewfold import _core


def test_bvh_gives_positions_worked_out_on_paper(samples):
    arm = vf.io.read_landmarks(samples / "arm.bvh", end_sites=True)
    assert arm.names == ("Shoulder", "Elbow", "Left Wrist", "Left Wrist_end", "Collar")
    assert arm.ids == ("arm:0", "arm:1", "arm:2")
    assert_array_equal(arm.points[0], [[0, 0, 0], [2, 0, 0], [3.5, 0, 0], [4, 0, 0], [-1, 0.25, 0]])
    expected = [[1, 2, 3], [1, 4, 3], [-0.5, 4, 3], [-0.5, 4, 2.5], [0.75, 0.5, 3]]
    assert_array_equal(arm.points[1], expected)


def test_end_sites_come_only_when_asked_for(samples):
    assert len(vf.io.read_landmarks(samples / "arm.bvh").names) == 4
    tip = vf.io.read_landmarks(samples / "arm.bvh", names=["Left Wrist_end"], step=2)
    assert tip.ids == ("arm:0", "arm:2")
    assert_array_equal(tip.points[0], [[4, 0, 0]])


@pytest.mark.parametrize("frames", [1, 7, 1003])
def test_bvh_with_every_rotation_order_agrees_with_scipy(read, rng, frames):
    orders = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]
    offsets, angles = rng.normal(size=(6, 3)), rng.uniform(-800, 800, (frames, 6, 3))
    text, expected = "HIERARCHY\n", []
    turned, place = Rotation.identity(frames), np.zeros((frames, 3))
    for j, order in enumerate(orders):
        text += f"{'JOINT' if j else 'ROOT'} j{j} {{\nOFFSET {' '.join(map(str, offsets[j]))}\n"
        text += f"CHANNELS 3 {' '.join(axis + 'rotation' for axis in order)}\n"
        expected.append(place := place + turned.apply(offsets[j]))
        turned = turned * Rotation.from_euler(order, angles[:, j], degrees=True)
    text += "}\n" * 6 + f"MOTION\nFrames: {frames}\nFrame Time: 1\n"
    text += "\n".join(" ".join(f"{angle:+}" for angle in row.ravel()) for row in angles)
    assert_allclose(read("chain.bvh", text).points, np.stack(expected, axis=1), rtol=0, atol=1e-13)


def leg_in_second_frame():
    def turn(order, angles):
        return Rotation.from_euler(order, angles, degrees=True)

    root, world = np.array([1.5, 8.25, -2]), turn("xyz", [12, -33, 140])
    hip = root + world.apply([0.5, 0, 0])
    axes = turn("xyz", [10, 20, 30])
    world = world * axes * turn("xyz", [-50.5, 10, 25]) * axes.inv()
    knee = hip + world.apply([0, -4, 0])
    axes = turn("zxy", [15, -40, 5])
    world = world * axes * turn("zx", [7.5, 80]) * axes.inv()
    return [root, hip, knee, knee + world.apply([0, -2, 1.5])]


def test_amc_gives_the_far_end_of_each_bone(samples):
    leg = vf.io.read_landmarks(samples / "leg_kick.amc")
    assert leg.names == ("root", "hip", "thigh", "shin")
    assert_allclose(leg.points[0], [[0, 8, 0], [0.5, 8, 0], [0.5, 4, 0], [0.5, 2, 1.5]], atol=1e-14)
    assert_allclose(leg.points[1], leg_in_second_frame(), atol=1e-13)


def test_amc_frames_of_zeros_are_dropouts(samples):
    leg = vf.io.read_landmarks(samples / "leg_kick.amc")
    assert np.isnan(leg.points[2]).all()
    assert leg.without_gaps().ids == ("leg_kick:0", "leg_kick:1")
    kept = vf.io.read_landmarks(samples / "leg_kick.amc", missing=None)
    assert_allclose(kept.points[2], kept.points[0] - [0, 8, 0], atol=1e-14)


def test_amc_in_radians_with_bones_in_any_order_and_case(samples, read):
    def radians(*degrees):
        return " ".join(map(str, np.radians(degrees)))

    lines = [f"SHIN {radians(7.5, 80)}", f"root 1.5 8.25 -2 {radians(12, -33, 140)}"]
    lines += [f"Thigh {radians(-50.5, 10, 25)} # a comment", "hip"]
    frames = ["\n".join([str(i), *np.roll(lines, i)]) for i in range(3000)]
    leg = read("a.amc", ":RADIANS\n" + "\n".join(frames), skeleton=samples / "leg.asf")
    assert_allclose(leg.points, [leg_in_second_frame()] * 3000, atol=1e-13)


@pytest.mark.parametrize(
    ("motion", "right", "wrong"),
    [
        ("09_01.amc", "09.ASF", ["02.asf", "0.asf"]),
        ("09_01.amc", "09_01.asf", ["09.asf"]),
        ("HDM_bd_01-01.amc", "HDM_bd.asf", ["HDM_bk.asf"]),
        ("jump.amc", "actor.asf", ["._actor.asf"]),
    ],
)
def test_skeleton_is_found_beside_the_motion(samples, write, read, motion, right, wrong):
    write(right, (samples / "leg.asf").read_text())
    for name in wrong:
        write(name, "not this one")
    assert len(read(motion, (samples / "leg_kick.amc").read_text())) == 3


def test_another_subjects_skeleton_is_not_taken(samples, write, read):
    write("02.asf", (samples / "leg.asf").read_text())
    with pytest.raises(ValueError, match=r"09_01\.amc: .* put 09\.asf beside it"):
        read("09_01.amc", (samples / "leg_kick.amc").read_text())


@pytest.mark.parametrize(
    ("joint", "motion", "message"),
    [
        (_core.Joint(0, [], []), [[0.0]], r"joints\[0\].parent"),
        (_core.Joint(-1, [(1, 0)], []), [[0.0]], "column 1"),
        (_core.Joint(-1, [], [(0, 3)]), [[0.0]], "axis 3"),
        (_core.Joint(-1, [], [], [np.nan, 0, 0]), [[0.0]], "finite"),
        (_core.Joint(-1, [], [(0, 0)]), [[0.0], [np.inf]], r"motion\[1, 0\]"),
        (_core.Joint(-1, [], []), [0.0], "frames, channels"),
    ],
)
def test_forward_kinematics_checks_its_input(joint, motion, message):
    with pytest.raises(ValueError, match=message):
        _core.forward_kinematics([joint], np.array(motion), True)


def write_c3d(path, points, labels, unit="mm", **outputs):
    capture = ezc3d.c3d()
    group = capture["parameters"]["POINT"]
    group["RATE"]["value"], group["UNITS"]["value"] = [100], [unit]
    group["LABELS"]["value"] = labels
    for key, listed in outputs.items():
        capture.add_parameter("POINT", key, listed)
    capture["data"]["points"] = np.concatenate([points.T, np.ones_like(points.T[:1])])
    capture.write(str(path))
    return path


def test_c3d_files_join_across_subjects_orders_and_units(tmp_path, rng):
    points = rng.normal(size=(5, 3, 3))
    points[2, 1] = np.nan
    write_c3d(tmp_path / "a.c3d", points, ["Ann:HIP", "Ann:KNEE", "Ann:TOE"])
    write_c3d(tmp_path / "b.c3d", points[:, ::-1] / 1000, ["Bo:TOE", "Bo:KNEE", "Bo:HIP"], "m")
    both = vf.io.read_landmarks(tmp_path)
    assert (both.names, both.unit) == (("HIP", "KNEE", "TOE"), "mm")
    assert_allclose(both.points, np.concatenate([points, points]), rtol=1e-6)
    assert_array_equal(vf.io.read_landmarks(tmp_path, names=["TOE"]).points, both.points[:, 2:])


def test_a_gait_models_angles_and_forces_are_no_landmarks(tmp_path, rng):
    points, labels = rng.normal(size=(2, 4, 3)), ["HIP", "HipAngles", "TOE", "HipForce"]
    path = write_c3d(tmp_path / "a.c3d", points, labels, ANGLES=labels[1:2], FORCES=labels[3:])
    markers = vf.io.read_landmarks(path)
    assert markers.names == ("HIP", "TOE")
    assert_allclose(markers.points, points[:, ::2], rtol=1e-6)


def test_c3d_with_more_than_255_markers(tmp_path, rng):
    labels = [f"m{i}" for i in range(300)]
    path = write_c3d(tmp_path / "a.c3d", rng.normal(size=(2, 300, 3)), labels)
    assert vf.io.read_landmarks(path).names == tuple(labels)


def test_damaged_c3d_is_refused(tmp_path, rng, read):
    whole = write_c3d(tmp_path / "a.c3d", rng.normal(size=(90, 2, 3)), ["a", "b"]).read_bytes()
    for size in (0, 100, 600, len(whole) - 600):
        with pytest.raises(ValueError, match=r"cut\.c3d: .*(truncated|C3D header)"):
            read("cut.c3d", whole[:size])
    rank = whole.index(b"LABELS") + 9
    for false in (b"\xff", b"\x07"):
        with pytest.raises(ValueError, match="corrupt"):
            read("false.c3d", whole[:rank] + false + b"\x7f" + whole[rank + 2 :])
    with pytest.raises(ValueError, match="without dimensions"):
        read("false.c3d", whole[:rank] + b"\0" + whole[rank + 1 :])
    description = whole.index(b"POINT") + 7
    with pytest.raises(ValueError, match="corrupt"):
        read("false.c3d", whole[:description] + b"\xff" + whole[description + 1 :])
    with pytest.raises(ValueError, match="truncated"):
        read("huge.c3d", whole[:2] + struct.pack("<4H", 65000, 0, 1, 65000) + whole[10:])
