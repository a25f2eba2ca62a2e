"""One small data set, as each labelling tool would export it.

Row 4 has no label that counts: its annotator skipped it, or its answer was rejected.
"""

import csv
import io
import json
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from samples import encoded, write_files

TEXTS = [f'Note {n}: the wine, from Côte {n * 7}, was "{"very " * n}dry"' for n in range(6)]
LABELS = ["red", "white", "rosé", "red", None, "white"]
TAGS = [["oak"], ["oak", "plum"], ["lime"], ["lime", "plum"], None, ["plum"]]
VOTES = [
    {"kai": "red", "lee": "red", "max": "white"},
    {"max": "white", "kai": "white"},
    {"lee": "rosé"},
    {"lee": "white", "max": "red", "kai": "red"},
    {},
    {"max": "white", "lee": "white"},
]
MULTILABEL, AS_VOTES = {"task": "multilabel"}, {"task": "votes"}


class Export(NamedTuple):
    files: dict[str, Any]
    """By their paths. The input is the first part of those."""
    flags: dict[str, Any] = {}  # noqa: RUF012

    def saved(self, folder):
        return write_files(folder, self.files) / next(iter(self.files)).split("/")[0]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def table(records, **dialect):
    names = list(dict.fromkeys(name for record in records for name in record))
    writer = csv.DictWriter(text := io.StringIO(), names, **dialect)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def parquet(records):
    return pd.DataFrame(records).to_parquet()


def _annotation(value, who=7, kind="choices", **more):
    remark = {"from_name": "why", "to_name": "note", "type": "textarea", "value": {"text": ["hm"]}}
    result = {"from_name": "colour", "to_name": "note", "type": kind, "value": {kind: value}}
    return {"completed_by": who, "result": [remark, result], "was_cancelled": False} | more


def tasks(annotations, key="annotations"):
    guess = [{"result": _annotation(["red"])["result"], "score": 0.4}]
    return [
        {"id": 90 - row, key: own, "predictions": guess, "data": {"note": text}, "inner_id": row}
        for row, (text, own) in enumerate(zip(TEXTS, annotations, strict=True))
    ]


_SKIPPED = [_annotation(["white"], was_cancelled=True)]
_CHOSEN = [[_annotation([label])] if label else _SKIPPED for label in LABELS]


def _flat(row, cell, who="kai@example.org"):
    kept = {"annotation_id": 300 + row, "annotator": who, "lead_time": row * 1.5} if cell else {}
    return {"id": 90 - row, "note": TEXTS[row], **({"colour": cell} if cell else {}), **kept}


def _several(tags, written=lambda value: value):
    return written({"choices": tags}) if tags and tags[1:] else tags and tags[0]


def _argilla(row, votes, *, flat):
    record = {
        "id": f"n{row}",
        "status": "completed" if votes else "pending",
        "_server_id": f"s{row}",
    }
    if not flat:
        responses = {"colour": [{"value": v, "user_id": u} for u, v in votes.items()]}
        suggestions = {"colour": {"value": "red", "score": 0.3, "agent": None}}
        nested = {"responses": responses if votes else {}, "suggestions": suggestions}
        return record | {"fields": {"note": TEXTS[row]}, "metadata": {}, **nested}
    return record | {
        "note": TEXTS[row],
        "colour.responses": ["rosé", *votes.values()],
        "colour.responses.users": ["zed", *votes],
        "colour.responses.status": ["discarded", *["submitted"] * len(votes)],
        "colour.suggestion": "red",
        "colour.suggestion.score": row / 10,
    }


def _argilla_1(row, votes):
    responses = [{"user_id": u, "value": v, "status": "submitted"} for u, v in votes.items()]
    responses.append({"user_id": "zed", "value": "red", "status": "draft"})
    suggested = {"colour-suggestion": "red", "colour-suggestion-metadata": {"agent": "m"}}
    return {"note": TEXTS[row], "colour": responses, **suggested, "external_id": f"n{row}"}


def _alone(label):
    return {"kai": label} if label else {}


def _prodigy(row, answer, who="kai", **more):
    hashes = {"_input_hash": -17 * row - 1, "_task_hash": 31 * row + len(who)}
    return {"text": TEXTS[row], **hashes, **more, "answer": answer, "_annotator_id": who}


def _prodigy_choice(row, chosen, who="kai"):
    options = [{"id": name, "text": name.title()} for name in ("red", "white", "rosé")]
    more = {"options": options, "_view_id": "choice", "config": {"choice_style": "single"}}
    return _prodigy(row, "accept" if chosen else "ignore", who, **more, accept=chosen or ["red"])


def batch(assignments):
    """From each assignment's row, worker, answers by column, and whether it was approved."""
    header = ["HITId", "Title", "WorkerId", "AssignmentStatus", "RejectionTime", "Input.note"]
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL)
    writer.writerow([*header, *assignments[0][2], "Approve", "Reject"])
    for row, worker, answers, approved in assignments:
        status = ["Approved", ""] if approved else ["Rejected", "Mon Jan 04"]
        writer.writerow([f"3K{row}", "Wines", worker, *status, TEXTS[row], *answers.values()])
    return text.getvalue()


def _batch_of(answers):
    return batch([(row, "A1", answers(v or "red"), bool(v)) for row, v in enumerate(LABELS)])


def _buttons(label):
    return {name: name == label for name in ("red", "rosé", "white")}


def _doccano(row, labels, comments):
    return {"id": row + 11, "text": TEXTS[row], "label": labels, "Comments": comments}


def _chat(row, *more):
    return [
        {"role": "system", "content": "Name it."},
        {"role": "user", "content": TEXTS[row]},
        *more,
    ]


def _reply(label):
    return [{"role": "assistant", "content": [{"type": "text", "text": label}]}] if label else []


def _shared(row, label):
    return [
        {"from": "human", "value": TEXTS[row]},
        *([{"from": "gpt", "value": label}] if label else []),
    ]


def _fasttext(row, tags, form):
    return form.format(labels=" ".join(f"__label__{tag}" for tag in tags or ()), text=TEXTS[row])


def _picture(row):
    return encoded(np.full((8, 8, 3), 40 * row, dtype=np.uint8))


def _roboflow(tagged):
    names, files = [*sorted({tag for tags in tagged for tag in tags or ()}), "Unlabeled"], {}
    for split, rows in {"train": range(4), "valid": range(4, 6)}.items():
        listed = [["filename", *names]]
        for row in rows:
            files[f"set/{split}/{row}.rf.png"] = _picture(row)
            marks = [str(int(name in (tagged[row] or ["Unlabeled"]))) for name in names]
            listed.append([f"{row}.rf.png", *marks])
        files[f"set/{split}/_classes.csv"] = "".join(", ".join(line) + "\n" for line in listed)
    return files | {"set/README.roboflow.txt": "Exported."}


def _fiftyone(targets, classes=None):
    document = {"classes": classes, "labels": {f"im.{row}": t for row, t in enumerate(targets)}}
    pictures = {f"set/data/im.{row}.png": _picture(row) for row in range(6)}
    return pictures | {"set/labels.json": json.dumps(document)}


_ROWS, _TAGGED, _VOTED = (list(enumerate(each)) for each in (LABELS, TAGS, VOTES))
_LISTED = [[label] if label else None for label in LABELS]
_CLASSES = ["white", "red", "rosé"]
_COLOUR = {"label": "colour"}

WITH_CLASSES = {
    "label studio": Export({"t.json": json.dumps(tasks(_CHOSEN))}),
    "label studio 0.9": Export({"t.jsonl": lines(tasks(_CHOSEN, "completions"))}, _COLOUR),
    "label studio, saved by pandas": Export({"t.csv": table(tasks(_CHOSEN))}),
    "label studio as parquet": Export({"t.parquet": parquet(tasks(_CHOSEN))}),
    "label studio tsv": Export(
        {"t.tsv": table([_flat(*row) for row in _ROWS], delimiter="\t")}, _COLOUR
    ),
    "argilla": Export(
        {"t.json": json.dumps([_argilla(r, _alone(v), flat=False) for r, v in _ROWS])}
    ),
    "argilla flat": Export(
        {"t.parquet": parquet([_argilla(r, _alone(v), flat=True) for r, v in _ROWS])}, _COLOUR
    ),
    "argilla 1": Export({"t.jsonl": lines(_argilla_1(r, _alone(v)) for r, v in _ROWS)}),
    "prodigy choice": Export({"t.jsonl": lines(_prodigy_choice(r, v and [v]) for r, v in _ROWS)}),
    "prodigy binary": Export(
        {
            "t.csv": table(
                [_prodigy(r, "accept" if v else "reject", label=v or "red") for r, v in _ROWS]
            )
        }
    ),
    "turk": Export({"t.csv": _batch_of(lambda v: {"Answer.colour.label": v})}),
    "turk buttons": Export(
        {
            "t.csv": _batch_of(
                lambda v: {f"Answer.colour.{n}": str(on).lower() for n, on in _buttons(v).items()}
            )
        }
    ),
    "turk form": Export(
        {
            "t.csv": _batch_of(
                lambda v: {
                    "Answer.taskAnswers": json.dumps(
                        [{"colour": _buttons(v)}], ensure_ascii=False, separators=(",", ":")
                    )
                }
            )
        }
    ),
    "doccano": Export(
        {"all.jsonl": lines(_doccano(r, _LISTED[r] or [], [str(v)]) for r, v in _ROWS)}
    ),
    "doccano 1.0": Export(
        {
            "t.jsonl": lines(
                {"text": TEXTS[r], "annotations": [{"label": v, "user": 2}] if v else []}
                for r, v in _ROWS
            )
        }
    ),
    "chat with a label": Export(
        {"t.jsonl": lines({"messages": _chat(r, *_reply(v)), "label": v} for r, v in _ROWS)}
    ),
    "chat with a reply": Export(
        {"t.jsonl": lines({"messages": _chat(r, *_reply(v))} for r, v in _ROWS)}
    ),
    "sharegpt": Export({"t.parquet": parquet([{"conversations": _shared(*row)} for row in _ROWS])}),
    "fasttext": Export(
        {"wine.train": "".join(_fasttext(r, _LISTED[r], "{text}\t{labels}\r\n") for r in range(6))}
    ),
    "text folders": Export(
        {f"set/{('test', 'train')[r // 3]}/{v or 'unsup'}/{r}.txt": TEXTS[r] for r, v in _ROWS}
        | {"set/README": "Wines."}
    ),
    "roboflow": Export(_roboflow(_LISTED)),
    "fiftyone": Export(_fiftyone([v and _CLASSES.index(v) for v in LABELS], _CLASSES)),
    "fiftyone with confidences": Export(
        _fiftyone([v and {"label": v, "confidence": 1} for v in LABELS])
    ),
}

WITH_TAGS = {
    "label studio": Export(
        {"t.json": json.dumps(tasks([[_annotation(t)] if t else _SKIPPED for t in TAGS]))},
        MULTILABEL,
    ),
    "label studio taxonomy": Export(
        {
            "t.json": json.dumps(
                tasks([[_annotation([[x] for x in t], kind="taxonomy")] if t else [] for t in TAGS])
            )
        },
        MULTILABEL,
    ),
    "label studio csv": Export(
        {"t.csv": table([_flat(r, _several(t, json.dumps)) for r, t in _TAGGED])},
        MULTILABEL | _COLOUR,
    ),
    "label studio min": Export(
        {"t.json": json.dumps([_flat(r, _several(t)) for r, t in _TAGGED])}, MULTILABEL | _COLOUR
    ),
    "argilla": Export(
        {"t.json": json.dumps([_argilla(r, _alone(t), flat=False) for r, t in _TAGGED])}, MULTILABEL
    ),
    "prodigy": Export({"t.jsonl": lines(_prodigy_choice(*row) for row in _TAGGED)}, MULTILABEL),
    "turk": Export(
        {
            "t.csv": batch(
                [(r, "A1", {"Answer.notes": "|".join(t or ["oak"])}, bool(t)) for r, t in _TAGGED]
            )
        },
        MULTILABEL,
    ),
    "roboflow": Export(_roboflow(TAGS), MULTILABEL),
    "fiftyone": Export(_fiftyone(TAGS), MULTILABEL),
}

_CAST = [(row, who, vote) for row, votes in _VOTED for who, vote in votes.items()]
_WITH_ROW_4 = sorted([*_CAST, (4, "kai", None)], key=lambda vote: vote[0])
_BESIDE = [{"note": TEXTS[r], "said": list(v.values()), "by": list(v)} for r, v in _VOTED]
_SAID = AS_VOTES | {"label": "said"}

WITH_VOTES = {
    "label studio": Export(
        {
            "t.json": json.dumps(
                tasks(
                    [
                        [
                            *(_annotation([v], {"id": 1, "email": u}) for u, v in own.items()),
                            *_SKIPPED,
                        ]
                        for own in VOTES
                    ]
                )
            )
        }
    ),
    "label studio csv": Export(
        {"t.csv": table([_flat(r, v, u) for r, u, v in _WITH_ROW_4])}, _COLOUR
    ),
    "argilla": Export({"t.json": json.dumps([_argilla(*row, flat=False) for row in _VOTED])}),
    "argilla flat": Export({"t.csv": table([_argilla(*row, flat=True) for row in _VOTED])}),
    "argilla 1": Export({"t.parquet": parquet([_argilla_1(*row) for row in _VOTED])}, AS_VOTES),
    "prodigy": Export(
        {"t.jsonl": lines(_prodigy_choice(r, v and [v], u) for r, u, v in _WITH_ROW_4)}
    ),
    "turk": Export(
        {
            "t.csv": batch(
                [(r, u, {"Answer.colour": v or "red"}, bool(v)) for r, u, v in _WITH_ROW_4]
            )
        }
    ),
    "doccano": Export(
        {
            f"set/{u}.jsonl": lines(_doccano(r, [v[u]] if u in v else [], []) for r, v in _VOTED)
            for u in ("kai", "lee", "max")
        }
    ),
    "crowd": Export(
        {
            "t.csv": table(
                [{"Task": r, "worker": u, "label": v, "note": TEXTS[r]} for r, u, v in _WITH_ROW_4]
            )
        },
        AS_VOTES,
    ),
    "lists beside lists": Export({"t.parquet": parquet(_BESIDE)}, _SAID | {"annotator": "by"}),
    "lists that name their voters": Export({"t.csv": table(_BESIDE)}, _SAID),
    "joined lists": Export(
        {"t.csv": table([r | {k: "; ".join(r[k]) for k in ("said", "by")} for r in _BESIDE])},
        _SAID | {"annotator": "by"},
    ),
    "a record of lists": Export(
        {
            "t.parquet": parquet(
                [
                    {"note": r["note"], "said": {"label": r["said"], "worker_id": r["by"]}}
                    for r in _BESIDE
                ]
            )
        },
        _SAID,
    ),
    "records": Export(
        {
            "t.jsonl": lines(
                {"note": TEXTS[r], "said": [{"raterId": u, "tone": v} for u, v in own.items()]}
                for r, own in _VOTED
            )
        },
        {"label": "said"},
    ),
    "records with other keys": Export(
        {
            "t.jsonl": lines(
                {"note": TEXTS[r], "said": [{"p": u, "answer": v, "ms": 5} for u, v in own.items()]}
                for r, own in _VOTED
            )
        },
        _SAID | {"annotator": "p"},
    ),
    "a record from voters to votes": Export(
        {"t.jsonl": lines({"note": TEXTS[r], "said": own} for r, own in _VOTED)}, _SAID
    ),
}


def by_row(samples):
    """The rows' positions in the order of `TEXTS`, which class folders do not keep."""
    if samples.kind == "images":
        return list(range(len(samples.rows)))
    return np.argsort([TEXTS.index(text) for text in samples.content.iloc[:, 0]]).tolist()


def labels_of(samples):
    cells = samples.rows["label"].tolist()
    return [cells[row] if samples.usable[row] else None for row in by_row(samples)]


def votes_of(samples):
    votes = [{} for _ in samples.rows.index]
    for row, annotator, vote in samples.detail.itertuples(index=False):
        votes[row][annotator] = vote
    return votes
