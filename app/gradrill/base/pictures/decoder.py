"""The process that reads one file from stdin, and answers with its pages or with a refusal."""

import errno
import io
import math
import os
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress

import msgspec
import pillow_heif
import pypdfium2
import pyseccomp
from PIL import ExifTags, Image, ImageOps

from gradrill.base.errors import Invalid
from gradrill.base.pictures import UNREADABLE, Picture
from gradrill_graders.sandbox import LOW_PRIORITY, kernel

MAX_PAGES = 20
MAX_PIXELS = 65_000_000  # as decoded. A JPEG is decoded at a fraction of its size.

_PAGE_PIXELS = 4_000_000  # A4 at 200 dots an inch
_LONGEST_SIDE = 16_000
_TALLEST = 3  # times its width
_FORMATS = ("JPEG", "HEIF", "PNG", "WEBP", "AVIF")
_MEMORY_BYTES = 2**30
_PROCESSOR_SECONDS = 40
_CLONE_THREAD = 0x10000
_SYSTEM_CALLS = """
    read write close lseek fstat brk mmap mprotect mremap munmap madvise futex rseq set_robust_list
    rt_sigaction rt_sigprocmask rt_sigreturn clock_gettime gettimeofday getpid gettid getrandom
    sched_getaffinity sched_yield exit exit_group
"""


def main() -> None:
    os.nice(LOW_PRIORITY)
    Image.MAX_IMAGE_PIXELS = None  # `_photograph` has its own limit
    Image.init()
    pillow_heif.register_heif_opener(depth_images=False, aux_images=False, decode_threads=1)
    _confine()
    content = sys.stdin.buffer.read()
    answer: list[Picture] | str
    try:
        images = _pages(content) if b"%PDF-" in content[:1024] else [_photograph(content)]
        answer = list(map(_as_jpeg, images))
    except Invalid as refusal:
        answer = str(refusal)
    except Exception:  # each decoder fails in ways of its own
        answer = UNREADABLE
    sys.stdout.buffer.write(msgspec.msgpack.encode(answer))


def _confine() -> None:
    """From here on it can open no file or socket, and start nothing but a thread."""
    for limit, value in (
        (resource.RLIMIT_DATA, _MEMORY_BYTES),
        (resource.RLIMIT_CPU, _PROCESSOR_SECONDS),
    ):
        resource.setrlimit(limit, (value, value))
    kernel.drop_privileges()
    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.ENOSYS))  # so clone3 gives way to clone
    for name in _SYSTEM_CALLS.split():
        rules.add_rule(pyseccomp.ALLOW, name)
    is_thread = pyseccomp.Arg(0, pyseccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)
    rules.add_rule(pyseccomp.ALLOW, "clone", is_thread)
    rules.load()


def _photograph(content: bytes) -> Image.Image:
    opened = Image.open(io.BytesIO(content), formats=_FORMATS)
    scale = min(_scale(*opened.size), 1)
    size = (math.ceil(opened.width * scale), math.ceil(opened.height * scale))
    opened.draft(None, size)
    if opened.width * opened.height > MAX_PIXELS:
        raise Invalid(f"That picture has over {MAX_PIXELS // 10**6} megapixels. Make it smaller.")
    image: Image.Image = opened
    if image.mode == "I;16":  # which converting would clip to white
        image = image.point(lambda level: level / 257)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    image = (image if image.mode == mode else image.convert(mode)).resize(size, reducing_gap=2)
    # A new sheet has none of the file's metadata, and shows ink that was drawn on nothing.
    sheet = Image.new("RGB", size, "white")
    sheet.paste(image, mask=image if mode == "RGBA" else None)
    turned = ExifTags.Base.Orientation
    with suppress(SyntaxError):  # metadata that makes no sense is no reason to refuse the picture
        sheet.getexif()[turned] = opened.getexif().get(turned, 1)
    return ImageOps.exif_transpose(sheet)


def _pages(content: bytes) -> Iterator[Image.Image]:
    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise Invalid("That PDF needs a password. Save a copy that has none.") from None
        raise
    count = sum(_pieces(*document.get_page_size(index)) for index in range(len(document)))
    if count > MAX_PAGES:
        raise Invalid(f"That PDF comes to {count} pages. The limit is {MAX_PAGES} to a file.")
    document.init_forms()  # or what was typed into a form would not be drawn
    for page in document:
        width, height = page.get_size()
        step = height / (pieces := _pieces(width, height))
        for piece in range(pieces):
            crop = (0, step * (pieces - 1 - piece), 0, step * piece)  # left, bottom, right, top
            yield page.render(scale=_scale(width, step), crop=crop).to_pil()
        page.close()


def _pieces(width: float, height: float) -> int:
    """A tablet's one endless page is cut up, or it would be too narrow to read."""
    return math.ceil(height / (_TALLEST * width))


def _scale(width: float, height: float) -> float:
    return min(math.sqrt(_PAGE_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))


def _as_jpeg(image: Image.Image) -> Picture:
    image.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=80)
    return Picture(image.width, image.height, jpeg.getvalue())


if __name__ == "__main__":
    main()
