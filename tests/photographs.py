"""Files as phones and scanners make them, and a problem to attach them to."""

import io

import pillow_heif
from PIL import ExifTags, Image, ImageDraw

pillow_heif.register_heif_opener()

PLACE = "52 Acacia Avenue"
ESSAY = """\
from gradrill_graders.answers import Point, Prose
from gradrill_graders.authoring import Part, Problem, Question

problem = Problem("Why centre?", topic="pca", minutes=5)


@problem.draw
def draw(rng):
    return {"n": rng.integers(10, 10_000)}


@problem.ask
def ask(n):
    answer = Prose("Or it points at the mean of the <<n>>.", [Point("Names the mean.")])
    part = Part("Why are they centred first?", answer)
    statement = "PCA is run on <<n>> points."
    return Question(statement, [part], hints=["Shift them."], solution="Think of a far cloud.")
"""


def sheet(size=(400, 300), mode="RGB"):
    """White, but for its top left corner."""
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).rectangle((0, 0, size[0] // 4, size[1] // 4), fill="black")
    return image.convert(mode)


def saved(image, format="JPEG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def photograph(format="JPEG", size=(400, 300), orientation=6):
    """It says where it was taken. By default it is to be turned a quarter clockwise."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.ImageDescription] = orientation, PLACE
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (52.0, 12.0, 19.0)
    quickly = {"preset": "ultrafast"}
    options = {"exif": exif.tobytes(), "xmp": PLACE.encode(), "comment": PLACE}
    return saved(sheet(size), format, **options, enc_params=quickly)


def pdf(pages):
    return saved(sheet(), "PDF", save_all=True, append_images=[sheet()] * (pages - 1), title=PLACE)


def dark_corners(jpeg):
    image = Image.open(io.BytesIO(jpeg)).convert("L").resize((8, 8))
    corners = {"top left": (0, 0), "top right": (7, 0), "low left": (0, 7), "low right": (7, 7)}
    return [name for name, place in corners.items() if image.getpixel(place) < 128]
