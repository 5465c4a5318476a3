"""How much input is accepted. Each limit is well above what real logs hold."""

FILE_BYTES = 20_000_000
NESTING = 64
YAML_VALUES = 500_000
UPLOADS = 20
FOLDER_FILES = 200
