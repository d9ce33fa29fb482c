"""Reading, checking and writing models.

A codec (`codecs.py`) converts and checks one type of value, and `hints.py` finds the
codec for an annotation. The codec of a whole model class is its layout (`layout.py`),
and the codec of a union is a `Choice` (`choice.py`).

A style is the kind of class that holds the values: plain (`plain.py`) or pydantic
(`pydantic_model.py`). "The wire" is the JSON as the server spells it, and "the program"
is the code that uses this package.
"""
