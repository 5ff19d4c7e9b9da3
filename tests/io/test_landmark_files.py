import io

import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

import viewfold as vf

WINGS = np.array([[[10.5, 20], [30, 40.25], [50, 5]], [[12, 22], [nan, nan], [52, 8]]])
SKULL = [[[-1.5, -2, 3], [4, -5.25, 6], [nan, nan, nan]]]


def test_tps_is_scaled_and_has_its_gaps(samples):
    wings = vf.io.read_landmarks(samples / "wings.tps")
    assert (wings.ids, wings.names) == (("bee", "second.jpg"), ("1", "2", "3"))
    assert_array_equal(wings.points, WINGS * [[[0.5]], [[0.25]]])
    assert_array_equal(vf.io.read_landmarks(samples / "wings.tps", scale=False).points, WINGS)


def test_tps_curves(samples):
    wings = vf.io.read_landmarks(samples / "wings.tps", curves=True)
    assert wings.names[3:] == ("curve1_1", "curve1_2")
    assert_array_equal(wings.points[:, 4], [[1.5, 2], [1.75, 2]])
    named = vf.io.read_landmarks(samples / "wings.tps", names=["curve1_2"])
    assert_array_equal(named.points, wings.points[:, 4:])


@pytest.mark.parametrize("absent", ["", "SCALE=", "scale = NA"])
def test_scaled_and_unscaled_specimens_are_never_mixed(write, absent):
    paths = [write("a.tps", "LM=1\n2 4\nSCALE=0.5"), write("b.tps", f"LM=1\n6 8\n{absent}")]
    with pytest.warns(UserWarning, match=r"b\.tps: 1 of 2 specimens have no SCALE") as caught:
        both = vf.io.read_landmarks(paths)
    assert caught[0].filename == __file__
    assert_array_equal(both.points, [[[2, 4]], [[6, 8]]])
    assert_array_equal(both.scales, [0.5, nan])
    with pytest.raises(ValueError, match="no SCALE"):
        vf.io.read_landmarks(paths, scale=True)


def test_negative_tps_coordinates_are_real(read):
    assert_array_equal(read("a.tps", "LM=2\n-1 -2\n3 -1").points, [[[-1, -2], [3, -1]]])
    text = "LM=2\n3 -2\n-1 -1"
    with pytest.raises(ValueError, match=r"line 3: .* missing=-1 or missing=None"):
        read("a.tps", text)
    assert_array_equal(read("a.tps", text, missing=None).points, [[[3, -2], [-1, -1]]])
    assert_array_equal(read("a.tps", text, missing=-1).points, [[[3, -2], [nan, nan]]])


@pytest.mark.parametrize(
    "text",
    [
        "LM3=2\n1.5 2 3\n4 5 6\nID=a",
        "lm=2\ta\n1.5\t2\t3\n4\t5\t6\n",
        "Skulls of 2020\n\nLM = 2\n1,5 2,0 3,0\n4,0 5,0 6,0\nid = a\nCOMMENT=two\nlines\nSCALE=1,0",
        "LM3=2\n1.5 2 3\n4 5 6\nVARIABLES=2\n7 8\nID=a",
    ],
)
def test_tps_dialects(read, text):
    specimen = read("x.TPS", text)
    assert specimen.ids == ("a",)
    assert_array_equal(specimen.points, [[[1.5, 2, 3], [4, 5, 6]]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ID=a\nLM=1\n1 2\nID=b\nLM=1\n3 4", "line 1: expected LM= before its specimen's ID="),
        ("LM=1\n1 2\nSCALE=2\nSCALE=3", "line 4: expected one SCALE= for each LM="),
    ],
)
def test_tps_fields_never_go_to_another_specimen(read, text, message):
    with pytest.raises(ValueError, match=message):
        read("a.tps", text)


def test_pts(samples):
    face = vf.io.read_landmarks(samples / "face.pts")
    assert face.ids == ("face",)
    assert_array_equal(face.points, [[[10.5, 20], [30, 40.25], [50, -5]]])


def test_slicer_files_come_in_one_set_of_axes(samples):
    paths = [samples / "skull.fcsv", samples / "skull.mrk.json"]
    skulls = vf.io.read_landmarks(paths)
    assert (skulls.names, skulls.axes) == (("nasion", "orbit, left", "bregma"), "LPS")
    assert_array_equal(skulls.points, SKULL * 2)
    assert_array_equal(vf.io.read_landmarks(paths[0]).points, SKULL)
    assert_array_equal(vf.io.read_landmarks(paths, axes="RAS").points, skulls.points * [-1, -1, 1])


def test_slicer_dialects(samples, read):
    text = (samples / "skull.fcsv").read_text()
    for changed in (text.replace("RAS", "0"), text.replace(",,,", ",,\r,")):
        assert_array_equal(read("a.fcsv", changed).points, SKULL)
    old = "# Fiducial List file a\n# columns = label,x,y,z,sel,vis\nnasion,1.5,2,3,1,1"
    assert_array_equal(read("a.fcsv", old).points[0], SKULL[0][:1])
    table = "label,r,a,s,defined\nnasion,1.5,2,3,1\norbit,-4,5.25,6,1\nbregma,0,0,0,0"
    assert_array_equal(read("a.csv", table).points, SKULL)
    unnamed = '{"markups": [{"controlPoints": [{"label": null, "position": [1, 2, 3]}]}]}'
    assert read("a.json", unnamed).names == ("1",)


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def test_npy(read):
    assert_array_equal(read("a.npy", npy(np.asfortranarray(WINGS, ">f4"))).points, WINGS)
    one = read("b.npy", npy([[1, 2], [9999, 9999]]), missing=9999)
    assert_array_equal(one.points, [[[1, 2], [nan, nan]]])
    assert read("c.npy", npy(WINGS)).points.flags.writeable


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (npy(WINGS)[:-1], "truncated"),
        (b"", "truncated"),
        (npy(WINGS).replace(b"(2, 3, 2), }" + b" " * 12, b"(2000000000000, 3, 2), }"), "truncated"),
        (npy(np.array([[None, 1]])), "no .npy file of numbers"),
        (npy(np.zeros((5, 2, 9))), r"got \(5, 2, 9\)"),
        (npy(np.zeros((0, 4, 2))), "no points"),
        (npy([["a", "b"]]), "real numbers"),
        (npy([[1, np.inf]]), "infinite"),
    ],
    ids=range(8),
)
def test_bad_npy(read, data, message):
    with pytest.raises(ValueError, match=rf"a\.npy: .*{message}"):
        read("a.npy", data)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n\n"),
        str.rstrip,
        str.lower,
        str.upper,
        lambda text: "Measured in May\n" + text,
    ],
)
def test_text_reads_the_same_however_it_was_saved(samples, write, change):
    files = [file for file in sorted(samples.iterdir()) if file.suffix != ".json"]
    copies = {file: write(file.name, change(file.read_text())) for file in files}
    for file in files:
        if file.suffix != ".asf":
            clean = vf.io.read_landmarks(file)
            assert_array_equal(vf.io.read_landmarks(copies[file]).points, clean.points, file.name)
