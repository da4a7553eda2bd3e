from .._json import minify
from .._views.sheet import Draft
def lossless_view(shape, brief):
    if shape.kind != "json" or shape.stray_lines or shape.stream: return None
    text = minify(shape.source.text)
    if brief.lossless or (len(text) < 6*brief.budget and brief.count(text) <= brief.budget):
        return Draft(shape.kind, "lossless", text)
