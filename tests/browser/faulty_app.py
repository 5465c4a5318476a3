"""The app with one fault put in: removing a file named Faulty.yaml fails."""

from components.storage import library
from handoff_lens.cli import main

real_remove = library.remove


def remove(source):
    if source.name == "Faulty.yaml":
        raise KeyError(source.id)
    real_remove(source)


if __name__ == "__main__":
    library.remove = remove
    main()
