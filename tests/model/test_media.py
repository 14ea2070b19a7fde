import pytest

from herdsman.model.media import image_type, text_in
from tests.rig.images import png


@pytest.mark.parametrize(
    ("content", "media_type"),
    [
        (png(), "image/png"),
        (b"\xff\xd8\xff\xe1 exif", "image/jpeg"),
        (b"GIF89a\x01\0\x01\0", "image/gif"),
        (b"RIFF\n\0\0\0WEBPVP8L", "image/webp"),
        (b"RIFF\xff\0\0\0WAVEfmt ", None),
        (b"%PDF-1.7\n\xe2\xe3\0", None),
    ],
    ids=["PNG", "JPEG", "GIF", "WebP", "sound", "PDF"],
)
def test_a_binary_file_is_known_by_its_content(content, media_type):
    assert (image_type(content), text_in(content)) == (media_type, None)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (b"", ""),
        ("\ufeffcafé\r\n".encode(), "\ufeffcafé\r\n"),
        ("café\r\n".encode("utf-16"), "café\r\n"),
        ("café".encode("latin-1"), "caf\\xe9"),
        (b"a.txt\0b.txt\0", "a.txt\0b.txt\0"),
        (b"GIF89a is a format.", "GIF89a is a format."),
        (b"<svg/>", "<svg/>"),
    ],
)
def test_text_loses_no_byte(content, text):
    assert (image_type(content), text_in(content)) == (None, text)
