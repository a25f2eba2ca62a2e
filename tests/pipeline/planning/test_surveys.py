import pytest

from geld.data.settings import Score
from geld.pipeline.planning.inputs import survey_files


def test_a_table_is_surveyed_again_only_if_it_or_its_settings_change(tmp_path, monkeypatch):
    table = tmp_path / "table.csv"
    table.write_text("note,label\n" + "".join(f"é {n} words,{n % 2}\n" for n in range(40)), "utf-8")

    def surveyed(**changes):
        settings = Score(input=table, **{"text": ["note"]} | changes)
        return survey_files(tmp_path, settings, None)

    (first := surveyed()).save(tmp_path)
    assert len(first.survey.prose.texts) == 40
    monkeypatch.setattr("geld.pipeline.planning.inputs.read_samples", lambda *_: 1 / 0)
    assert surveyed() == first
    assert surveyed(mu=2).survey.prose == first.survey.prose
    with pytest.raises(ZeroDivisionError):
        surveyed(text_backbone="none")
    table.write_bytes(table.read_bytes().replace(b"39", b"93"))
    with pytest.raises(ZeroDivisionError):
        surveyed()
