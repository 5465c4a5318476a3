"""How much input is accepted. Each limit is well above what real logs hold."""

# JSON Lines and session databases are read piece by piece. A gzipped file counts unpacked.
LOG_BYTES = 5_000_000_000
LINES = 2_000_000
LINE_BYTES = 50_000_000
UPLOAD_BYTES = 200_000_000
# Any other JSON is parsed whole.
DOCUMENT_BYTES = 200_000_000
# YAML, Python reprs and pasted chats, whose readers are far slower than JSON's.
TEXT_BYTES = 20_000_000
NESTING = 64
YAML_VALUES = 500_000
JSON_CONTAINERS = 5_000_000
# Parsing Python takes far more memory for each value than parsing JSON.
REPR_VALUES = 250_000
# Far above what one conversation may hold. It stops a huge list before any work is done on it.
RECORDS = 20_000
MESSAGES = 2_500
AGENTS = 100
TOOLS = 1_000
# Every request repeats the history, so this grows with the square of a conversation.
REPLAY_CHARACTERS = 1_000_000_000
CHECKED_TEXTS = 200
CHECKED_TEXT_LENGTH = 2_000
UPLOADS = 20
FOLDER_FILES = 100_000
FILTER_SECONDS = 10
