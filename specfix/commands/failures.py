"""Turning whatever stopped a command into an error that says what to do next."""

from specfix.errors import SpecfixError


def as_specfix_error(error: Exception) -> SpecfixError:
    """Return the error to report for an exception that no command caught."""
    if isinstance(error, SpecfixError):
        return error
    if isinstance(error, RecursionError):
        message = "The input is nested too deeply to work on."
        return SpecfixError.at("specfix", message, "Flatten it with references.")
    if isinstance(error, MemoryError):
        return SpecfixError.at("specfix", "Memory ran out.", "Check the size of the input.")
    if isinstance(error, OSError):
        place = str(error.filename or "specfix")
        message = f"{error.strerror or error}."
        return SpecfixError.at(place, message, "Check the path, space and rights.")

    message = f"An internal error occurred ({type(error).__name__})."
    return SpecfixError.at("specfix", message, "Please report it; SPECFIX_DEBUG=1 shows where.")
