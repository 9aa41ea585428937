DOCUMENTATION = r"""
name: boxes
author: The gb10.wheels maintainers
short_description: The host pattern of the collection's playbooks
description:
  - Gives C(gb10_hosts); else the group C(sparks); else every host, if the inventory has no groups.
  - Fails where Ansible would run on no host and still exit 0.
  - It is private to the collection's playbooks, and can change in any release.
"""

EXAMPLES = r"""
- name: Provision
  hosts: "{{ lookup('gb10.wheels.boxes') }}"
  roles: [gb10.wheels.jax]
"""

RETURN = r"""
_raw:
  description: The pattern.
  type: list
  elements: str
"""

from typing import Any

from ansible import context
from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils.errors import Failure
from ..module_utils.files import Json
from ..plugin_utils.selection import select
from ..plugin_utils.variables import plain


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[Any], variables: Json, **options: Any) -> list[str]:
        if context.CLIARGS.get("syntax"):
            return ["all"]
        groups, hostvars = plain(dict(variables["groups"])), variables.get("hostvars")
        wanted = variables.get("gb10_hosts")
        if wanted is None and hostvars is not None:
            # A play's `hosts` does not see the inventory's variables.
            wanted = next(filter(None, (hostvars[host].get("gb10_hosts") for host in groups["all"])), None)
        sources = plain(list(variables.get("ansible_inventory_sources") or []))
        try:
            return [select(plain(wanted), groups, plain(list(variables["ansible_play_hosts_all"])), sources)]
        except Failure as failure:
            raise AnsibleLookupError(str(failure)) from failure
