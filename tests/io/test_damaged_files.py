import shutil
import tracemalloc

import pytest

import viewfold as vf
from scripts.fuzz_readers import SAMPLES, fuzz

HUGE = "900000000000000"


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("arm.bvh", "Frames: 3", f"Frames: {HUGE}", "31: the file has 3 frames"),
        ("arm.bvh", "Frames: 3", "Frames: 2", "31: the file has 3 frames"),
        ("arm.bvh", "Frames: 3", "Frames: -3", "27: expected a count"),
        ("arm.bvh", "CHANNELS 3", f"CHANNELS {HUGE}", "9: expected a count and that many"),
        ("arm.bvh", "90.0 -1.5", "90.0", "30: expected 11 values for a frame, but found 10"),
        ("arm.bvh", "90.0 -1.5", "90.0 -1.5 2", "30: expected 11 values for a frame"),
        ("arm.bvh", "-1.5", "-1.5x", "30: expected a number .* '-1.5x'"),
        ("arm.bvh", "-1.5", "+-1.5", "30: expected a number"),
        ("arm.bvh", "-1.5", "1e999", "30: expected a number"),
        ("arm.bvh", "2.0 0.0 0.0", "2.0 0.0", "8: expected 3 numbers"),
        ("arm.bvh", "}\nMOTION", "MOTION", "25: expected JOINT, End Site or '}'"),
        ("arm.bvh", "OFFSET 0.5 0.0 0.0", "End Site {" * 50_000, "16: expected '}'"),
        ("leg_kick.amc", "shin 7.5 80.0\n", "", "8: this frame has no values for shin"),
        ("leg_kick.amc", "shin 7.5 80.0", "shin 7.5", "11: expected 2 values for shin"),
        ("leg_kick.amc", "shin 7.5", "tail 7.5", "11: the skeleton has no bone 'tail'"),
        ("leg_kick.amc", "\n2\n", "\n", "8: root occurs twice"),
        ("leg_kick.amc", "\n1\n", "\n", "4: expected a frame number"),
        ("leg.asf", "    hip thigh\n", "", "42: the hierarchy does not lead .* 'thigh'"),
        ("leg.asf", "hip thigh", "shin thigh", "42: the hierarchy does not lead"),
        ("leg.asf", "thigh shin", "thigh shin hip", "46: expected children"),
        ("leg.asf", "    length 4.0\n", "", "23: the block that starts here has no 'length'"),
        ("leg.asf", "dof rz rx", "dof rz l", "40: expected only the channels"),
        ("leg.asf", "orientation 0", "orientation 90", "14: expected 0 0 0"),
        ("wings.tps", "LM=3\n12", f"LM={HUGE}\n12", "16: line 12 announces"),
        ("wings.tps", "LM=3\n12", "LM=2\n12", "15: expected a field"),
        ("wings.tps", "LM=3\n12.0 22.0\n", "LM=2\n", "12: this specimen has 2 points"),
        ("wings.tps", "CURVES=1", "CURVES=2", "1: this specimen announces 2 curves"),
        ("wings.tps", "52.0 8.0", "52.0", "15: expected 2 coordinates"),
        ("wings.tps", "SCALE=0.25", "SCALE=0", "21: expected a positive scale"),
        ("face.pts", "n_points: 3", f"n_points: {HUGE}", "7: the file has 3 points"),
        ("face.pts", "n_points: 3", "n_points: \x1c4", "7: the file has 3 points"),
        ("face.pts", "}", "", "6: the file ends without its '}'"),
        ("face.pts", "}", "}\n1 2", "8: expected nothing after"),
        ("skull.fcsv", "RAS", "2", "2: expected RAS or LPS"),
        ("skull.fcsv", "# CoordinateSystem = RAS\n", "", "1: the header must have"),
        ("skull.fcsv", ",0,1,1,1,0,bregma,,,3,0", "", "6: expected 12 fields"),
        ("skull.mrk.json", "]}]}", "", "7: this is not valid JSON"),
        ("skull.mrk.json", '"LPS"', "[" * 100_000, "1: the JSON is nested too deeply"),
    ],
    ids=lambda value: value[:24],
)
def test_damage_is_reported_with_file_and_line(samples, tmp_path, name, old, new, message):
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    text = (samples / name).read_text()
    assert old in text
    (tmp_path / name).write_text(text.replace(old, new))
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"{name}, line {message}"):
            vf.io.read_landmarks(tmp_path / name.replace("leg.asf", "leg_kick.amc"))
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["arm.bvh", "face.pts", "skull.mrk.json"])
def test_a_file_cut_after_any_line_is_refused(samples, read, name):
    lines = (samples / name).read_text().splitlines(keepends=True)
    for count in range(len(lines)):
        with pytest.raises(ValueError, match=f"{name}, line"):
            read(name, "".join(lines[:count]))


def test_many_channels_and_many_short_frames_allocate_nothing(read):
    joint = f"ROOT a {{\nOFFSET 0 0 0\nCHANNELS 200000{' Xrotation' * 200_000}\n}}\n"
    with pytest.raises(ValueError, match="line 9: expected 200000 values"):
        read("a.bvh", f"HIERARCHY\n{joint}MOTION\nFrames: 1\nFrame Time: 1\n" + "0\n" * 500_000)


def test_utf16_is_refused_and_latin1_names_stay_apart(read):
    with pytest.raises(ValueError, match="save the file as UTF-8"):
        read("a.tps", "LM=1\n1 2".encode("utf-16"))
    latin = read("a.tps", "LM=1\n1 2\nID=é\nLM=1\n1 2\nID=è".encode("latin-1"))
    assert latin.ids == (r"\xe9", r"\xe8")


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda sample: sample.name)
def test_mutants_are_read_or_refused_cleanly(sample, tmp_path):
    assert 0 < fuzz(sample, tmp_path, seed=0, runs=200) < 200
