"""The inside of a script's process."""

OUR_PACKAGES = ("arena", "mill_bots", "mill_common", "mill_engine")
