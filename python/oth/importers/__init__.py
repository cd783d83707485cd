"""Turns the layout files of boards and chips into decks. `cli` is the command oth-import."""
