import re
import sys

from PIL import Image

from viewfold import demo


def test_the_demo_ranks_the_methods_and_draws(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["demo"])
    demo.main()
    errors = re.findall(r"error ([\d.]+)", capsys.readouterr().out)
    cpa, one_view, cspa, constrained, learned = map(float, errors)
    assert cpa > one_view > cspa > 0
    assert 20 > constrained > learned > 0
    with Image.open("viewfold-demo.png") as figure:
        assert figure.size == (1300, 560)
