"""Between Pillow's images and Qt's. Safe on any thread."""

from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage

from content import images


def to_qt(image: Image.Image) -> QImage:
    """`image` is RGB."""
    data = image.tobytes("raw", "RGBX")
    return QImage(data, image.width, image.height, QImage.Format.Format_RGBX8888).copy()


def to_pillow(image: QImage) -> Image.Image:
    converted = image.convertToFormat(QImage.Format.Format_RGBA8888)
    size = converted.width(), converted.height()
    return Image.frombytes("RGBA", size, bytes(converted.constBits()), "raw", "RGBA", converted.bytesPerLine())


def load_scaled(path: Path, width: int, height: int) -> QImage:
    """The file's image, shrunk to fit."""
    image = images.decode(images.read(path), path.name)
    image.thumbnail((width, height))
    return to_qt(image)
