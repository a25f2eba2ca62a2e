"""Where images lie, what tables call them, and how they are encoded."""

import io
import json
import struct
import sys
import zlib

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from geld.base.errors import GeldError
from geld.data.input_files import check_as_scored, content_checksum, image_facts
from geld.data.readers.images import decode, image_or_note, load_images
from geld.reviewing.writers import Corrections, write_file, write_tree
from samples import coloured_images, encoded, read, write_files

PIXELS = coloured_images(np.arange(4), side=32)
PNG = encoded(PIXELS[0])


def tree(tmp_path, *patterns):
    names = [each.format(c=label, n=n) for each in patterns for label in "ab" for n in range(11)]
    return write_files(tmp_path / "set", dict.fromkeys(names, PNG))


@pytest.mark.parametrize(
    ("patterns", "layout", "splits"),
    [
        (
            ["archive/x/{c}/{n}.png", "archive/docs/logo.png", "top.png"],
            "archive/x/CLASS/IMAGE",
            "",
        ),
        (["{c}/images/{n}.png"], "CLASS/images/IMAGE", ""),
        (["{c}/Train/{n}.png", "{c}/Test/{n}.png"], "CLASS/SPLIT/IMAGE", "Test Train"),
        (
            ["d/Trainset/{c}/{n}.png", "d/Eval Data/{c}/{n}.png"],
            "d/Eval Data/CLASS/IMAGE, d/Trainset/CLASS/IMAGE",
            "Eval Data Trainset",
        ),
        (
            ["s_train/s_train/{c}/{n}.png", "s_val/{c}/{n}.png", "s_pred/s_pred/{n}.png"],
            "s_train/s_train/CLASS/IMAGE, s_val/CLASS/IMAGE",
            "s_train s_val",
        ),
        (["train/{c}/images/{n}.png", "val/images/{n}.png"], "train/CLASS/images/IMAGE", "train"),
        (["my_test/train/{c}/{n}.png"], "my_test/train/CLASS/IMAGE", "train"),
    ],
)
def test_the_classes_are_found_and_the_corrected_tree_has_their_layout(
    tmp_path, patterns, layout, splits
):
    samples = read(source := tree(tmp_path, *patterns))
    rows = samples.rows[samples.usable]
    assert (samples.layout, samples.warnings) == (layout, [])
    assert rows["label"].value_counts().to_dict() == dict.fromkeys("ab", len(rows) // 2)
    assert " ".join(sorted(set(rows.get("split", [])))) == splits
    write_tree(
        tmp_path / "new", source, Corrections(samples, {rows.index[0]: "new"}, samples.usable)
    )
    again = read(tmp_path / "new")
    assert again.layout == layout
    (moved,) = again.rows.query("label == 'new'")["id"]
    assert moved == ("/" + rows["id"].iloc[0]).replace("/a/", "/new/")[1:]


def test_a_new_class_cannot_lead_out_of_the_corrected_tree(tmp_path):
    samples = read(source := tree(tmp_path, "{c}/{n}.png"))
    with pytest.raises(GeldError, match="cannot be the name of a folder"):
        write_tree(tmp_path / "new", source, Corrections(samples, {0: "../x"}, samples.usable))


def test_pictures_beside_parquet_are_strays_and_so_is_parquet_beside_class_folders(tmp_path):
    hub = write_files(tmp_path / "hub", {"assets/a.png": PNG, "figures/b.png": PNG, "data/x": ""})
    for folder in (hub / "data", source := tree(tmp_path, "{c}/{n}.png")):
        pd.DataFrame({"x": [1, 2], "label": [0, 1]}).to_parquet(folder / "train-0.parquet")
    assert read(hub).layout == "the Parquet files 'data/train-0.parquet'"
    assert read(source).layout == "CLASS/IMAGE"


def test_metadata_gives_the_labels_and_is_written_back_beside_links(tmp_path):
    lines = [{"file_name": f"p{n % 2}/{n}.png", "kind": "xyx"[n], "note": "n"} for n in range(3)]
    files = {f"train/{line['file_name']}": PNG for line in lines} | {"test/0.png": PNG}
    files |= {"train/metadata.jsonl": "\n".join(map(json.dumps, lines))}
    source = write_files(
        tmp_path / "set", files | {"test/metadata.csv": "file_name,kind\n0.png,y\n"}
    )
    samples = read(source, label="kind")
    assert samples.rows[["split", "label"]].sum(axis=1).tolist() == [
        "testy",
        "trainx",
        "trainy",
        "trainx",
    ]
    assert list(samples.cells.columns) == ["note"]
    write_file(out := tmp_path / "new", source, Corrections(samples, {0: "x"}, np.arange(4) != 2))
    again = read(out, label="kind")
    assert again.rows["label"].tolist() == ["x"] * 3
    assert all(image.size == (32, 32) for image in load_images(again.content, None))
    assert not (out / "train/p1").exists()


def test_metadata_overrules_class_folders_only_where_it_says_something_else(tmp_path):
    source = tree(tmp_path, "{c}/{n}.png")
    checksum = content_checksum(source)
    write_files(source, {"metadata.csv": "file_name,label\na/0.png,0\na/1.png,0\nb/0.png,1\n"})
    assert (read(source).layout, content_checksum(source)) == ("CLASS/IMAGE", checksum)
    write_files(source, {"metadata.csv": "file_name,label\na/0.png,0\na/1.png,1\nb/0.png,1\n"})
    assert read(source).rows["label"].tolist() == ["0", "1", "1"]


def found(tmp_path, names, files):
    write_files(tmp_path, dict.fromkeys(files, PNG))
    pd.DataFrame({"f": names, "label": "x"}).to_csv(tmp_path / "t.csv", index=False)
    paths = [ref.path for ref in read(tmp_path / "t.csv", image="f").content]
    return [next((file for file in files if path == str(tmp_path / file)), None) for path in paths]


@pytest.mark.parametrize(
    "form",
    [
        "é {}.v2.JPG",
        "é {}.v2",
        "E\u0301 {}.v2.jpg",
        ".\\photos\\day\\é {}.v2.JPG",
        "C:\\Users\\me\\day\\é {}.v2.JPG",
        "/mnt/old/é {}.v2.JPG",
        "/data/upload/3/0a1b2c3d-%C3%A9%20{}.v2.JPG",
        "/data/local-files/?d=photos/day/%C3%A9%20{}.v2.JPG",
        "s3://bucket/day/é {}.v2.JPG?signature=1",
    ],
)
def test_an_image_is_found_however_its_name_is_written(tmp_path, form):
    files = [f"photos/day/é {n}.v2.JPG" for n in range(3)]
    assert found(tmp_path, [form.format(n) for n in range(4)], files) == [*files, None]


@pytest.mark.parametrize(
    ("names", "files", "expected"),
    [
        (["0.png", "1.png", "2.png"], ["0.png", "1.png", "old/2.png"], ["0.png", "1.png", None]),
        (["0.png", "1.png", "2"], ["0.png", "1.png", "2.jpg"], ["0.png", "1.png", "2.jpg"]),
        (
            ["a/0", "a/1", "a/2"],
            ["i/a/0.png", "i/a/1.png", "i/b/2.png"],
            ["i/a/0.png", "i/a/1.png", None],
        ),
        (["a/0", "b/0", "b/1"], ["i/0.png", "i/1.png"], [None, None, "i/1.png"]),
    ],
)
def test_a_namesake_never_stands_in_for_a_missing_image(tmp_path, names, files, expected):
    assert found(tmp_path, names, files) == expected


@pytest.mark.parametrize("files", [["i/1.jpg", "i/1.png"], ["test/1.png", "train/1.png"]])
def test_two_possible_files_are_both_shown(tmp_path, files):
    with pytest.raises(GeldError, match=f"'1' could be .*{files[0]} or .*{files[1]}"):
        found(tmp_path, ["1"], files)


@pytest.mark.parametrize("wrap", [str, lambda name: {"bytes": None, "path": name}])
@pytest.mark.parametrize("given", ["parts", "parts/t.parquet"])
def test_parquet_that_names_its_images_finds_them_from_another_folder(tmp_path, wrap, given):
    write_files(tmp_path, {f"parts/i/{n}.png": encoded(each) for n, each in enumerate(PIXELS)})
    frame = pd.DataFrame({"image": [wrap(f"i/{n}.png") for n in range(4)], "label": list("abab")})
    frame.to_parquet(tmp_path / "parts/t.parquet")
    source, out = tmp_path / given, tmp_path / "far/away/t.parquet"
    write_file(out, source, Corrections(read(source), {0: "b"}, np.arange(4) < 3))
    assert np.array_equal(list(load_images(read(out).content, None)), PIXELS[:3])


@pytest.mark.parametrize("given", ["set", "t.csv"])
def test_swapped_images_of_one_size_are_noticed(tmp_path, given):
    one, other = (encoded(each, "BMP") for each in PIXELS[:2])
    table = "f,label\nset/a/0.bmp,a\nset/b/0.bmp,b\n"
    source = (
        write_files(tmp_path, {"set/a/0.bmp": one, "set/b/0.bmp": other, "t.csv": table}) / given
    )
    older = {"sha256": content_checksum(source)}
    facts = older | image_facts(read(source))
    check_as_scored(source, read(source), facts)
    write_files(tmp_path, {"set/a/0.bmp": other, "set/b/0.bmp": one})
    check_as_scored(source, read(source), older)
    with pytest.raises(GeldError, match="has changed"):
        check_as_scored(source, read(source), facts)


def deep_png(values):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    height, width, channels = values.shape
    head = struct.pack(">IIBBBBB", width, height, 16, {3: 2, 4: 6}[channels], 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in values))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


@pytest.mark.parametrize("alpha", [False, True])
@pytest.mark.parametrize("scale", [1, 16, 257])
def test_sixteen_bit_colour_keeps_its_picture_whatever_range_it_uses(scale, alpha):
    pixels = PIXELS[0].astype(int)
    pixels[0, 0] = (0, 255, 0)
    values = np.dstack([pixels * scale, *[np.full((32, 32), 65535)] * alpha])
    assert np.array_equal(decode(deep_png(values)), pixels)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_none_of_its_picture(progressive):
    jpeg = encoded(PIXELS[0], "JPEG", progressive=progressive)
    assert np.array_equal(decode(jpeg[:-2]), decode(jpeg))
    assert image_or_note(jpeg[:-60], None) == "unreadable image"


def test_a_malformed_exif_tag_neither_loses_the_image_nor_leaves_it_on_its_side():
    # The orientation, and a maker's name that is declared a fraction.
    tags = struct.pack("<HHIHH", 0x112, 3, 1, 6, 0) + struct.pack("<HHII", 0x11A, 2, 4, 0x636261)
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)
    assert decode(encoded(PIXELS[0, :8], "JPEG", exif=exif)).size == (8, 32)


def test_no_damage_to_an_image_raises():
    rng, notes = np.random.default_rng(0), set()
    for kind in ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP") * 30:
        content = np.frombuffer(encoded(PIXELS[0], kind), np.uint8).copy()
        content[rng.integers(100, size=2)] = rng.integers(4, size=2)
        notes.add(note if isinstance(note := image_or_note(content.tobytes(), 8), str) else "")
    assert {"", "unreadable image"} <= notes <= {"", "unreadable image", "image too large"}


def heic():
    import pillow_heif

    flat = Image.new("RGB", (64, 32), (200, 30, 30))
    pillow_heif.from_pillow(flat).save(stream := io.BytesIO(), quality=100)
    return stream.getvalue(), np.asarray(flat)


def dicom():
    from pydicom import Dataset, uid

    scan = Dataset()
    scan.SOPClassUID = uid.SecondaryCaptureImageStorage
    scan.set_pixel_data(np.array([[0, 1000, 1510, 4000]], np.uint16), "MONOCHROME1", 12)
    scan.update(
        {"RescaleSlope": 1, "RescaleIntercept": -1000, "WindowCenter": 255, "WindowWidth": 510}
    )
    scan.save_as(stream := io.BytesIO(), enforce_file_format=True)
    return stream.getvalue(), np.repeat([[[255], [255], [0], [0]]], 3, axis=2)


@pytest.mark.parametrize(("make", "module"), [(heic, "pillow_heif"), (dicom, "pydicom")])
def test_an_extra_reads_its_format_or_is_named(monkeypatch, make, module):
    content, pixels = make()
    np.testing.assert_allclose(np.asarray(decode(content), int), pixels, atol=3)
    monkeypatch.setitem(sys.modules, module, None)
    assert f"the extra {make.__name__}" in image_or_note(content, None)
