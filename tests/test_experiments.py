"""The command that reproduces the papers: on generated data, and on a user's own copies."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy.io import savemat

import viewfold as vf
from benchmarks.experiments import command, faces, lips, stand_ins
from benchmarks.experiments.data import Data
from benchmarks.experiments.report import Report, update_page

BODIES = vf.datasets.moving_skeleton(4000)


@pytest.fixture(autouse=True)
def _no_real_data(monkeypatch):
    monkeypatch.delenv("VIEWFOLD_DATA", raising=False)


def run(folder, *arguments):
    command.main([*map(str, arguments), "--quick", "--output", str(folder)])
    return (folder / "results.md").read_text("utf-8")


def row(text, label):
    """The means in the first row that has this label."""
    cells = re.search(rf"^\| {re.escape(label)} \|(.*)\|$", text, re.M)[1].split("|")
    return np.array([float(cell.split("±")[0]) for cell in cells])


@pytest.fixture(scope="module")
def quick_run(tmp_path_factory):
    folder, page = tmp_path_factory.mktemp("results"), command.PAGE.read_bytes()
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("VIEWFOLD_DATA", raising=False)
        text = run(folder)
    assert command.PAGE.read_bytes() == page
    return folder, text


def test_generated_data_is_declared(quick_run):
    captions = re.findall(r"Data: .*", quick_run[1])
    assert captions
    assert all("vf.datasets" in caption for caption in captions)
    assert not re.search(r"\b(nan|inf)\b", quick_run[1])


def test_the_page_shows_every_table_and_figure_and_nothing_else(quick_run):
    folder, text = quick_run
    page = command.PAGE.read_text("utf-8")
    headers = re.findall(r"^(.*)\n\|---", text, re.M)
    assert headers == re.findall(r"<!-- (?!end)[\w-]+ -->\n(.*)", page)
    drawn = {path.name for path in folder.iterdir()} - {"results.md"}
    assert drawn == set(re.findall(r"images/experiments/([\w.-]+)\)", page))
    assert drawn == {path.name for path in (command.PAGE.parent / "images/experiments").iterdir()}
    with Image.open(folder / "figures.gif") as animation:
        assert animation.n_frames > 20


def test_the_discrete_models_approach_the_continuous_ones(quick_run):
    text = quick_run[1]
    assert_allclose(row(text, "SGPA"), row(text, "PA"), rtol=1e-3)
    assert_allclose(row(text, "SGPA+PCA"), row(text, "DSPA"), rtol=1e-3)
    excess = row(text, "DSPA") / row(text, "CSPA")
    assert excess[0] > 1.5
    assert excess[-1] == pytest.approx(1, abs=0.05)


def test_every_map_matches_lips_better_than_chance(quick_run):
    text = quick_run[1].partition("Experiment 6")[2]
    best, chance = row(text, "The best frame of Y")[1], row(text, "A random frame")[1]
    for name in ("constrained_map", "constrained_map, geodesic", "learn_map", "kernel ridge"):
        assert best <= row(text, name)[1] < 0.8 * chance


def test_a_subset_repeats_its_part_of_the_whole_run(quick_run, tmp_path):
    assert run(tmp_path, "faces") in quick_run[1]
    assert run(tmp_path, "faces", "--seed", 1) not in quick_run[1]


def test_the_lip_sets_share_the_paired_frames_alone(rng):
    in_x, in_y, pairs = lips.recordings(1965, 30, rng)
    assert len(set(in_x)) == len(set(in_y)) == 945
    assert (in_x[pairs[:, 0]] == in_y[pairs[:, 1]]).all()
    assert len(set(in_x) & set(in_y)) == len(pairs) == 45


def test_aligned_faces_face_the_camera():
    posed, yaw = stand_ins.faces()
    turned_away = (yaw > 40) | (abs(yaw) < 5)  # so that the mean pose is not frontal
    mean = faces.facing_the_camera(posed[turned_away], abs(yaw[turned_away]) < 5).mean(0)
    across = mean[vf.skeleton.JOINTS.index("l_hip")] - mean[vf.skeleton.JOINTS.index("r_hip")]
    assert across[0] / np.linalg.norm(across) > 0.99


def write_trial(folder, name, n_frames, rng):
    """A skeleton whose 14 bones all start at the root, and swing at random."""
    folder.mkdir(parents=True, exist_ok=True)
    bones = vf.skeleton.CMU_AMC
    lines = [":units", "angle deg", ":root", "order TX TY TZ RX RY RZ", "axis XYZ", ":bonedata"]
    for bone, joint in zip(bones, BODIES[0], strict=True):
        length = np.linalg.norm(joint)
        lines += ["begin", f"name {bone}", "direction {} {} {}".format(*joint / length)]
        lines += [f"length {length}", "axis 0 0 0 XYZ", "dof rx rz", "end"]
    lines += [":hierarchy", "begin", " ".join(["root", *bones]), "end", ""]
    (folder / f"{folder.name}.asf").write_text("\n".join(lines))
    lines = [":DEGREES"]
    for frame in range(n_frames):
        lines += [str(frame + 1), f"root {frame} 1 0 0 0 0"]
        lines += ["{} {:.2f} {:.2f}".format(bone, *rng.normal(0, 3, 2)) for bone in bones]
    (folder / f"{name}.amc").write_text("\n".join([*lines, ""]))


@pytest.fixture(scope="module")
def cmu(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("all_asfamc"), np.random.default_rng(0)
    for subject in ("09", "109"):
        for trial in range(1, 14):
            write_trial(folder / "subjects" / subject, f"{subject}_{trial:02}", 59, rng)
    write_trial(folder / "subjects" / "109", "109_20", 5, rng)
    (folder / "subjects" / "109" / "109_21.amc").write_text(":DEGREES\n1\nroot 1 2")
    return folder


@pytest.fixture
def lsp(tmp_path, rng):
    joints = np.dstack([100 * BODIES[::20, :, :2] * [1, -1], rng.random((200, 14)) < 0.07])
    savemat(tmp_path / "joints.mat", {"joints": joints.T})
    return tmp_path / "joints.mat"


def test_own_copies_are_read(cmu, lsp, capsys):
    data = Data(cmu=cmu, lsp=lsp)
    first = vf.io.read_landmarks(cmu / "subjects/09/09_01.amc", names=vf.skeleton.CMU_AMC).points
    assert data.runs.values.shape == (11, 30, 14, 3)
    assert_allclose(data.runs.values[0], first[::2])
    sequences, middles = data.motions.values
    assert len(sequences) == len(middles) == 26
    assert_allclose(middles[0], first[29])
    assert re.search(r"Left out: .*109_20.*\nLeft out: .*109_21", capsys.readouterr().err)
    joints, occluded = data.athletes.values
    assert_allclose(joints, 100 * BODIES[::20, :, :2])
    assert 0.04 < occluded.mean() < 0.1


def test_own_copies_are_used_and_their_samples_kept_apart(cmu, lsp, tmp_path):
    text = run(tmp_path, "runner", "leeds", "--cmu", cmu, "--lsp", lsp)
    assert "GENERATED" not in text
    assert "subject 9 (11 from your copy)" in text
    assert "(26 from your copy); Leeds Sports Pose (your copy)" in text
    assert (tmp_path / "real-leeds-examples.png").exists()


def test_the_data_folder_is_used_where_it_has_the_file(tmp_path, monkeypatch):
    (tmp_path / "shapes").mkdir()
    posed, yaw = stand_ins.faces()
    np.savez(tmp_path / "shapes/aflw2000_3d.npz", landmarks=posed[:600], yaw_deg=yaw[:600])
    monkeypatch.setenv("VIEWFOLD_DATA", str(tmp_path))
    text = run(tmp_path / "results", "faces")
    assert row(text, "Test faces")[-1] == 300
    assert "Data: AFLW2000-3D." in text
    assert not Data(tmp_path).runs.is_real


def test_only_tables_and_generated_samples_reach_the_page(tmp_path):
    page, report = tmp_path / "page.md", Report(tmp_path / "results")
    page.write_text("A\n<!-- one -->\nold\n<!-- end -->\nB\n<!-- two -->\nkept\n<!-- end -->\n")
    report.table("one", ["x", "y"], {"a": [0.12345]}, "Caption.")
    figure, _ = faces.new_figure(1, 1)
    report.figure("drawn", figure, shows_samples_of=Data().teapot)
    report.figure("photo", figure, shows_samples_of=Data().teapot._replace(is_real=True))
    update_page(page, report)
    table = "| x | y |\n|---|--:|\n| a | 0.123 |\n\nCaption.\n"
    rest = "<!-- end -->\nB\n<!-- two -->\nkept\n<!-- end -->\n"
    assert page.read_text() == f"A\n<!-- one -->\n{table}{rest}"
    assert [path.name for path in (tmp_path / "images/page").iterdir()] == ["drawn.png"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("runer", "unknown experiment 'runer'"),
        ("--data absent", "absent is not a folder"),
        ("--update-page", "a full run on real data"),
        ("runner --cmu .", "at least 5 of the trials 09_01 to 09_11"),
        ("leeds --lsp text.mat", "must be a MATLAB file"),
        ("leeds --lsp extended.mat", r"got \(14, 3, 10\)"),
    ],
)
def test_wrong_arguments_are_explained(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.mat").write_text("not found")
    savemat(tmp_path / "extended.mat", {"joints": np.ones((14, 3, 10))})
    with pytest.raises(SystemExit) as stop:
        run(tmp_path, *arguments.split())
    assert re.search(message, f"{stop.value} {capsys.readouterr().err}")
