"""Makes PDFs, Word documents, screenshots and speech, so that no such file need be kept."""

import io
import zipfile
from contextlib import contextmanager
from functools import cache
from html import escape

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from playwright.sync_api import sync_playwright

from tests.support.chromium import ARGUMENTS, chromium_path

RATE = 22_050
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
TWO_COLUMNS = "main { columns: 2; column-gap: 1.5em; text-align: justify }"
HEAD = '<div style="font-size:8px;margin:0 auto">Harbour Authority · Annual report</div>'
FOOT = '<div style="font-size:8px;margin:0 auto">Page <span class="pageNumber"></span></div>'


class Printer:
    def __init__(self, browser):
        self._browser = browser

    def pdf(self, body, style="", title="", heads=True):
        tab = self._browser.new_page()
        tab.set_content(
            f'<html lang="en"><title>{escape(title)}</title>'
            f"<style>body {{ font: 11pt/1.3 serif }} {style}</style>{body}"
        )
        margin = dict.fromkeys(["top", "bottom", "left", "right"], "2cm")
        printed = tab.pdf(
            margin=margin, display_header_footer=heads, header_template=HEAD, footer_template=FOOT
        )
        tab.close()
        return printed

    def screenshot(self, words, dark=False, bubble=False):
        """A post on a phone. Returns the picture, and all the words that it shows."""
        ink, ground, faint = ("#e7e9ea", "#000", "#71767b") if dark else ("#111", "#fff", "#536471")
        look = "background:#0a7cff;color:#fff;border-radius:18px;padding:10px 14px" * bubble
        tab = self._browser.new_page(viewport={"width": 390, "height": 700}, device_scale_factor=2)
        tab.set_content(
            f'<body style="font:17px/1.35 sans-serif;margin:16px;color:{ink};background:{ground}">'
            '<div style="float:left;width:44px;height:44px;border-radius:50%;margin-right:10px;'
            'background:linear-gradient(#f80,#08f)"></div>'
            f'<div><b>Harbour Watch</b><div style="color:{faint}">@harbourwatch</div></div>'
            f'<p style="{look}">{escape(words)}</p>'
            f'<p style="color:{faint};font-size:15px">Reply Repost Share</p>'
        )
        picture, shown = tab.screenshot(), tab.inner_text("body")
        tab.close()
        return picture, shown


@contextmanager
def printer():
    with sync_playwright() as playwright:
        yield Printer(playwright.chromium.launch(executable_path=chromium_path(), args=ARGUMENTS))


def paragraphs(text):
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in text.split("\n\n"))


def word_document(body):
    """`body` is WordprocessingML, as `word_paragraph` makes it."""
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(
            "word/document.xml", f"<w:document {space}><w:body>{body}</w:body></w:document>"
        )
    return saved.getvalue()


def word_paragraph(text, style=None, before=""):
    styled = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{styled}<w:r>{before}<w:t>{escape(text)}</w:t></w:r></w:p>"


@cache
def _voice():
    hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", VOICE))


def spoken(sentence, pause=0.4):
    """16-bit samples in a synthetic voice, without its random noise, and then a pause."""
    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)
    parts = [chunk.audio_int16_array for chunk in _voice().synthesize(sentence, steady)]
    return np.concatenate([*parts, np.zeros(int(pause * RATE), np.int16)])


def recording(samples, form="wav", codec="pcm_s16le", with_video=False):
    saved = io.BytesIO()
    with av.open(saved, "w", form) as file:
        video = file.add_stream("mpeg4", rate=1, width=64, height=64) if with_video else None
        sound = file.add_stream(codec, rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
        frame.rate = RATE
        file.mux([*sound.encode(frame), *sound.encode(None)])
        if video:
            still = av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8), "rgb24")
            file.mux([*video.encode(still), *video.encode(None)])
    return saved.getvalue()
