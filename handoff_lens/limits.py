"""How much input is accepted. Each limit is well above what real logs hold."""

FILE_BYTES = 20_000_000
NESTING = 64
YAML_VALUES = 500_000
JSON_CONTAINERS = 2_000_000
# Parsing Python takes far more memory for each value than parsing JSON.
REPR_VALUES = 250_000
# Far above what a scenario may hold. It stops a huge list before any work is done on it.
RECORDS = 20_000
MESSAGES = 2_500
AGENTS = 100
TOOLS = 1_000
# Every request repeats the history, so this grows with the square of a conversation.
REPLAY_CHARACTERS = 1_000_000_000
CHECKED_TEXTS = 200
CHECKED_TEXT_LENGTH = 2_000
UPLOADS = 20
FOLDER_FILES = 200
FILTER_SECONDS = 10
