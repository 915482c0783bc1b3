"""Keys and pixels of a virtual screen, without the milliseconds that starting a program takes."""

from ctypes import CDLL, POINTER, Structure, c_int, c_ulong, c_void_p, string_at

ALL_PLANES, Z_PIXMAP, PIXEL_BYTES = c_ulong(-1), 2, 4


class _Image(Structure):
    """The start of an XImage."""

    _fields_ = (("sizes", c_int * 4), ("data", c_void_p))


class Screen:
    def __init__(self, desktop):
        self._x, self._test = CDLL("libX11.so.6"), CDLL("libXtst.so.6")
        self._x.XOpenDisplay.restype, self._x.XGetImage.restype = c_void_p, POINTER(_Image)
        self._x.XStringToKeysym.restype = c_ulong
        self._display = c_void_p(self._x.XOpenDisplay(desktop.env["DISPLAY"].encode()))
        assert self._display, "The virtual screen cannot be opened."
        self._window = c_ulong(int(desktop.xdotool("getactivewindow")))

    def press(self, key):
        symbol = c_ulong(self._x.XStringToKeysym(key.encode()))
        code = self._x.XKeysymToKeycode(self._display, symbol) & 0xFF
        for is_down in (True, False):
            self._test.XTestFakeKeyEvent(self._display, code, is_down, c_ulong(0))
        self._x.XFlush(self._display)

    def pixels(self, left, top, width, height):
        """Return that part of the active window."""
        place = (self._window, left, top, width, height)
        image = self._x.XGetImage(self._display, *place, ALL_PLANES, Z_PIXMAP)
        found = string_at(image.contents.data, width * height * PIXEL_BYTES)
        self._x.XDestroyImage(image)
        return found

    def close(self):
        self._x.XCloseDisplay(self._display)
