"""The Conversations page: a gallery, or one conversation to read and edit."""

from components.editor import gallery, workbench
from components.frame import intake, shell
from components.widgets import address

with shell.page("Conversations"):
    shell.style("conversations")
    intake.follow_up(in_gallery=True)
    if address.read("open", ""):
        workbench.workbench()
    else:
        gallery.gallery()
