"""The commands: thin shells over the other packages."""

import gettext

from settings.i18n import N_, _, ngettext

# Puts click's own words through our catalogue. It takes these functions when it is imported, which is after this.
gettext.gettext, gettext.ngettext = _, ngettext  # type: ignore[assignment]

# What click says on its ordinary paths, so that the catalogues hold it.
CLICK_SAYS = (
    N_("Usage:"),
    N_("Options"),
    N_("Commands"),
    N_("Show this message and exit."),
    N_("Try '{command} {option}' for help."),
    N_("Error: {message}"),
    N_("Missing command."),
    N_("Missing argument"),
    N_("No such command {name!r}."),
    N_("No such option {name!r}."),
    N_("Invalid value for {param_hint}: {message}"),
    N_("{value!r} is not a valid {number_type}."),
    N_("{value} is not in the range {range}."),
    N_("Aborted!"),
)
