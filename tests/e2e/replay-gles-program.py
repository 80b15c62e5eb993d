"""An OpenGL ES program for replay. It draws on texel edges, so any two drivers must agree."""
import struct
import sys
from ctypes import CDLL, CFUNCTYPE, byref, c_char_p, c_float, c_int, c_void_p
from typing import Any

egl = CDLL("libEGL.so.1")
egl.eglGetProcAddress.restype = c_void_p
SIDE = 16
SRGB = "--srgb" in sys.argv
TRIANGLES, TRIANGLE_STRIP, TEXTURE_2D, RED, ONE = 4, 5, 0x0DE1, 0x1903, 1
UNSIGNED_BYTE, UNSIGNED_SHORT, FLOAT, FIXED = 0x1401, 0x1403, 0x1406, 0x140C
client_memory: list[bytes] = []


def call(name: str, *values: Any) -> Any:
    """Calls a function of EGL or GL. Whole numbers are passed as wide as a pointer."""
    given = [c_void_p(each) if isinstance(each, int) else each for each in values]
    function: Any = CFUNCTYPE(c_void_p)(egl.eglGetProcAddress(name.encode()))
    return function(*given) or 0


def integers(*values: int) -> bytes:
    return struct.pack(f"{len(values)}i", *values)


def open_surface() -> tuple[int, int]:
    surfaceless, none = 0x31DD, 0x3038
    display = call("eglGetPlatformDisplay", surfaceless, 0, 0)
    call("eglInitialize", display, 0, 0)
    config, count = c_void_p(), c_int()
    pbuffer_rgba8 = integers(0x3033, 1, 0x3040, 0x40, 0x3024, 8, 0x3021, 8, none)
    call("eglChooseConfig", display, pbuffer_rgba8, byref(config), 1, byref(count))
    size = integers(0x3057, SIDE, 0x3056, SIDE, 0x309D, 0x3089 if SRGB else 0x308A, none)
    surface = call("eglCreatePbufferSurface", display, config, size)
    context = call("eglCreateContext", display, config, 0, integers(0x3098, 3, none))
    call("eglMakeCurrent", display, surface, surface, context)
    return display, surface


def program(vertex: str, fragment: str) -> int:
    made: int = call("glCreateProgram") & 0xFFFFFFFF
    for stage, source in ((0x8B31, vertex), (0x8B30, fragment)):
        shader = call("glCreateShader", stage)
        call("glShaderSource", shader, 1, byref(c_char_p(source.encode())), 0)
        call("glCompileShader", shader)
        call("glAttachShader", made, shader)
    call("glBindAttribLocation", made, 0, b"place")
    call("glLinkProgram", made)
    return made


def box(left: int, bottom: int, side: int = 4) -> list[float]:
    """The corners of a strip."""
    corners = [(x, y) for y in (bottom, bottom + side) for x in (left, left + side)]
    return [2 * each / SIDE - 1 for corner in corners for each in corner]


def floats(values: list[float]) -> bytes:
    return struct.pack(f"{len(values)}f", *values)


def point(kind: int, stride: int, data: bytes) -> None:
    client_memory.append(data)
    call("glVertexAttribPointer", 0, 2, kind, 0, stride, data)


display, surface = open_surface()
PLACING = "attribute vec2 place; void main() { gl_Position = vec4(place, 0, 1); }"
# WebGL allows no loop like this one in GLSL ES 1.00.
looping = program(
    PLACING,
    """precision highp float; uniform int turns; uniform sampler2D map;
    void main() {
      vec4 sum = vec4(0);
      for (int turn = 0; turn < turns; turn++) sum += texture2D(map, gl_FragCoord.xy / 2.);
      gl_FragColor = sum;
    }""",
)
gathering = program(
    "#version 310 es\nin vec2 place; void main() { gl_Position = vec4(place, 0, 1); }",
    """#version 310 es
    uniform sampler2D map; out lowp vec4 colour;
    void main() { colour = textureGather(map, vec2(0)); }""",
)
name = c_int()
call("glGenTextures", 1, byref(name))
call("glBindTexture", TEXTURE_2D, name)
call("glPixelStorei", 0x0CF5, 1)
call("glTexImage2D", TEXTURE_2D, 0, 0x8229, 2, 2, 0, RED, UNSIGNED_BYTE, bytes([9, 30, 60, 80]))
call("glTexParameteri", TEXTURE_2D, 0x2800, 0x2600)
call("glTexParameteri", TEXTURE_2D, 0x2801, 0x2600)
call("glTexParameteri", TEXTURE_2D, 0x8E43, ONE)
call("glTexParameteri", TEXTURE_2D, 0x8E44, RED)
call("glEnableVertexAttribArray", 0)


def draw_what_webgl_lacks() -> None:
    """Its last three draws are ones that replay must refuse."""
    call("glClearBufferfv", 0x1800, 0, floats([0.2, 0.4, 0, 1]))
    call("glUseProgram", looping)
    call("glUniform1i", call("glGetUniformLocation", looping, b"turns"), 3)

    point(FIXED, 0, integers(*(int(each * 65536) for each in box(0, 0))))
    call("glDrawArrays", TRIANGLE_STRIP, 0, 4)
    far_apart = b"".join(floats(box(4, 4)[at:at + 2]) + bytes(292) for at in (0, 2, 4, 6))
    point(FLOAT, 300, far_apart)
    call("glDrawArrays", TRIANGLE_STRIP, 0, 4)
    # 255 is a vertex here, and WebGL would restart at it.
    point(FLOAT, 0, floats([0.0] * 504 + box(8, 8)))
    call("glDrawElements", TRIANGLE_STRIP, 4, UNSIGNED_BYTE, bytes([252, 253, 254, 255]))
    point(FLOAT, 0, floats(box(0, 0) + box(12, 0)))
    indices = struct.pack("6H", 0, 1, 2, 2, 1, 3)
    call("glDrawElementsBaseVertex", TRIANGLES, 6, UNSIGNED_SHORT, indices, 4)

    call("glTexParameteri", TEXTURE_2D, 0x2802, 0x812D)
    call("glDrawArrays", TRIANGLE_STRIP, 0, 4)
    call("glTexParameteri", TEXTURE_2D, 0x2802, 0x2901)
    call("glLineWidth", c_float(200))
    call("glDrawArrays", 1, 0, 2)
    call("glUseProgram", gathering)
    call("glDrawArrays", TRIANGLE_STRIP, 0, 4)


def draw_on_srgb() -> None:
    """Only state tells the encoding, whether a texture is complete, and the level of a blit."""
    call("glClearBufferfv", 0x1800, 0, floats([0.5, 0.5, 0.5, 1]))
    call("glUseProgram", looping)
    call("glUniform1i", call("glGetUniformLocation", looping, b"turns"), 1)
    call("glTexParameteri", TEXTURE_2D, 0x2801, 0x2700)
    point(FLOAT, 0, floats(box(0, 0)))
    call("glDrawArrays", TRIANGLE_STRIP, 0, 4)

    source, framebuffer = c_int(), c_int()
    call("glGenTextures", 1, byref(source))
    call("glBindTexture", TEXTURE_2D, source)
    call("glTexStorage2D", TEXTURE_2D, 2, 0x8C43, 2, 2)
    call("glTexSubImage2D", TEXTURE_2D, 1, 0, 0, 1, 1, 0x1908, UNSIGNED_BYTE, bytes([255] * 4))
    call("glGenFramebuffers", 1, byref(framebuffer))
    call("glBindFramebuffer", 0x8CA8, framebuffer)
    call("glFramebufferTexture2D", 0x8CA8, 0x8CE0, TEXTURE_2D, source, 1)
    call("glBlitFramebuffer", 0, 0, 1, 1, 8, 8, 16, 16, 0x4000, 0x2600)
    call("glBindTexture", TEXTURE_2D, name)


for _ in range(4):
    (draw_on_srgb if SRGB else draw_what_webgl_lacks)()
    call("eglSwapBuffers", display, surface)
