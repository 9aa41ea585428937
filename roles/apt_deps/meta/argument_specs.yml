---
argument_specs:
  main:
    short_description: Install the missing apt packages and nothing else
    description:
      - Waits for a held dpkg lock. It never upgrades unasked, removes nothing, and leaves driver, kernel and
        toolkit alone.
    options:
      gb10_apt_packages:
        description: More apt packages for every box.
        type: list
        elements: str
        default: []
      gb10_apt_skip:
        description: apt packages that you supply in another way.
        type: list
        elements: str
        default: []
      gb10_apt_allow_upgrades:
        description: Let a missing package upgrade its dependencies. Driver, kernel and toolkit are never changed.
        type: bool
        default: false
      gb10_apt_lock_timeout:
        description: Seconds to wait for another user of apt.
        type: int
        default: 900
