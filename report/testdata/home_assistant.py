"""Runs the real Home Assistant for report/real_home_assistant_test.go.

Usage: home_assistant.py FOLDER HTTP_PORT BROKER_PORT

It starts only MQTT and two automations made from the shipped blueprint, on loopback.
Each line on standard input is answered by one line of JSON that says what Home
Assistant shows; a line such as "turn_on switch.x" works that switch first.
At the end of the input it shuts down, keeping FOLDER for a restart.
"""

import asyncio
import json
import logging
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

import aiohttp
from homeassistant import bootstrap, config_entries, core_config, loader
from homeassistant.core import HomeAssistant, ServiceCall
from homeassistant.helpers import entity_registry
from homeassistant.helpers.json import json_dumps
from homeassistant.setup import async_setup_component
from yarl import URL

BLUEPRINT = Path(__file__).parents[2] / "configs/dashboards/home-assistant-notify.yaml"
PLAIN = {"visit": "event.edged_porch_notice"}
PICKY = PLAIN | {
    "notify_action": "notify.picky",
    "cameras": ["Front"],
    "zones": ["Gate", "steps"],
    "groups": ["Family"],
    "armed": "switch.edged_porch_armed",
}
AUTOMATIONS = [{"use_blueprint": {"path": BLUEPRINT.name, "input": i}} for i in (PLAIN, PICKY)]


class Warnings(logging.Handler):
    """Keeps what Home Assistant would show its owner in the log."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        # This one only misses a faster zlib.
        if record.name != "aiohttp_fast_zlib":
            self.lines.append(self.format(record))


def prepare(folder: Path, port: int) -> None:
    """Installs the blueprint, and keeps the web server on loopback."""
    blueprints = folder / "blueprints/automation"
    blueprints.mkdir(parents=True, exist_ok=True)
    shutil.copy(BLUEPRINT, blueprints)
    (folder / "configuration.yaml").touch()
    server = {
        "server_host": ["127.0.0.1"],
        "server_port": port,
        "cors_allowed_origins": [],
        "login_attempts_threshold": -1,
        "ip_ban_enabled": True,
        "ssl_profile": "intermediate_v6",
        "ssl_peer_certificate_remote": False,
        "use_x_frame_options": True,
        "created_at": "2027-01-01T00:00:00+00:00",
        "error": None,
        "error_message": None,
    }
    data = {"stable": server, "pending": None, "yaml_migration_done": True}
    stored = {"version": 3, "minor_version": 2, "key": "http", "data": data}
    (folder / ".storage").mkdir(exist_ok=True)
    (folder / ".storage/http").write_text(json.dumps(stored))


async def start(folder: Path, broker_port: int, notified: list[ServiceCall]) -> HomeAssistant:
    """Does what `hass` does, less the front end and analytics."""
    hass = HomeAssistant(str(folder))
    loader.async_setup(hass)
    hass.config.skip_pip = True
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    await async_setup_component(hass, "homeassistant", {})
    await core_config.async_process_ha_core_config(hass, {})

    async def notify(call: ServiceCall) -> None:
        notified.append(call)

    for service in ("notify", "picky"):
        hass.services.async_register("notify", service, notify)
    for name in ("http", "mqtt", "automation"):
        if not await async_setup_component(hass, name, {"automation": AUTOMATIONS}):
            sys.exit(f"{name} did not start")
    await hass.async_start()

    if not hass.config_entries.async_entries("mqtt"):
        flows = hass.config_entries.flow
        form = await flows.async_init("mqtt", context={"source": "user"})
        other = {"set_client_cert": False, "set_ca_cert": "off"}
        answer = {"broker": "127.0.0.1", "port": broker_port, "other_settings": other}
        await flows.async_configure(form["flow_id"], answer)
    return hass


async def on_phone(hass: HomeAssistant, call: ServiceCall, port: int) -> dict[str, str]:
    """Fetches a notification's picture as the app does, with the image's token for a login."""
    extras, picture = call.data["data"], b""
    if "image" in extras:
        url = URL(f"http://127.0.0.1:{port}{extras['image']}")
        state = hass.states.get(url.name)
        if token := state and state.attributes.get("access_token"):
            async with aiohttp.request("GET", url.update_query(token=token)) as response:
                picture = await response.read()
    text = picture.decode(errors="replace")
    return {"message": call.data["message"], "tag": extras["tag"], "picture": text}


async def shown(hass: HomeAssistant) -> dict[str, object]:
    """Says what a dashboard and the list of entities would show."""
    images = list(hass.data["image"].entities) if "image" in hass.data else []
    return {
        "entities": {
            state.entity_id: {"state": state.state, "attributes": state.attributes}
            for state in hass.states.async_all()
            if state.domain != "automation"
        },
        "registered": list(entity_registry.async_get(hass).entities),
        "images": {
            image.entity_id: (await image.async_image() or b"").decode(errors="replace")
            for image in images
        },
    }


async def main(folder: Path, http_port: int, broker_port: int) -> None:
    warnings = Warnings()
    logging.basicConfig(level=logging.WARNING, handlers=[warnings, logging.StreamHandler()])
    notified: list[ServiceCall] = []
    prepare(folder, http_port)
    hass = await start(folder, broker_port, notified)
    while line := await asyncio.to_thread(sys.stdin.readline):
        if words := line.split():
            await hass.services.async_call("switch", words[0], {"entity_id": words[1]})
        view = await shown(hass) | {"warnings": warnings.lines}
        for key, service in (("notified", "notify"), ("picky", "picky")):
            calls = [call for call in notified if call.service == service]
            view[key] = [await on_phone(hass, call, http_port) for call in calls]
        print(json_dumps(view), flush=True)
    await hass.async_stop()


if __name__ == "__main__":
    # It would otherwise look for a route to the internet.
    source_ip = "homeassistant.components.network.util.async_get_source_ip"
    with patch(source_ip, return_value="127.0.0.1"):
        asyncio.run(main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])))
