# Copy to config/blueprints/automation/edged/ in Home Assistant, then create an automation from it.
blueprint:
  name: "edged: tell me who is there"
  description: >-
    Sends a notification when edged sees someone, with their picture if
    mqtt.snapshots is on. A printed photo can pass for a person, so never let
    such an automation open a lock.
  domain: automation
  homeassistant:
    min_version: 2024.11.0
  input:
    visit:
      name: Notice entity
      description: >-
        The device's Notice. Its Visit works too, but that tells of every face
        that is unclear for a moment, and of no zone that is reached later.
      selector:
        entity:
          filter:
            integration: mqtt
            domain: event
    kinds:
      name: Notify for
      default: [known, unknown, unclear]
      selector:
        select:
          multiple: true
          options:
            - {value: known, label: Enrolled people}
            - {value: unknown, label: Strangers}
            - {value: unclear, label: Visitors who stay unclear}
    cameras:
      name: Only these cameras
      default: []
      selector:
        text: {multiple: true}
    zones:
      name: Only in these zones
      default: []
      selector:
        text: {multiple: true}
    groups:
      name: Of the enrolled people, only these groups
      default: []
      selector:
        text: {multiple: true}
    armed:
      name: Only while this is on or armed
      description: The device's Armed, or an alarm panel.
      default: ""
      selector:
        entity:
          filter:
            domain: [switch, binary_sensor, input_boolean, alarm_control_panel]
    notify_action:
      name: Notification action
      description: For a phone, notify.mobile_app_ and its name.
      default: notify.notify
      selector:
        text:
    max_age:
      name: Ignore events older than
      default: 20
      selector:
        number: {min: 5, max: 300, unit_of_measurement: s}

mode: queued
max: 64

# With from or to, this would miss the second of two events within a millisecond.
triggers:
  - trigger: state
    entity_id: !input visit

variables:
  kinds: !input kinds
  cameras: !input cameras
  zones: !input zones
  groups: !input groups
  armed: !input armed
  max_age: !input max_age

conditions:
  - alias: It is new; an entity that returns from unavailable shows its last event again
    condition: template
    value_template: >-
      {{ trigger.from_state is not none and trigger.to_state is not none
         and trigger.from_state.state != 'unavailable'
         and trigger.to_state.state not in ['unavailable', 'unknown']
         and trigger.from_state.attributes.get('id') != trigger.to_state.attributes.get('id') }}
  - alias: It is of a wanted kind, and neither muted nor a print
    condition: template
    value_template: >-
      {% set event = trigger.to_state.attributes %}
      {{ event.event_type in kinds and not event.get('muted') and not event.get('picture') }}
  - alias: It is fresh by our clock, and by the device's if that one is set
    condition: template
    value_template: >-
      {% set event = trigger.to_state %}
      {{ as_timestamp(now()) - as_timestamp(event.state, 0) < max_age
         and (not event.attributes.clock_synced
              or as_timestamp(now()) - as_timestamp(event.attributes.time, 0) < max_age) }}
  - alias: It is at a wanted camera
    condition: template
    value_template: "{{ not cameras or trigger.to_state.attributes.camera | lower in cameras | map('lower') | list }}"
  - alias: It was decided in a wanted zone, or has just reached its first
    condition: template
    value_template: >-
      {% set event = trigger.to_state.attributes %}
      {% set reached = event.zones | map('lower') | select('in', zones | map('lower') | list) | list %}
      {{ reached == [event.zone | lower] if 'zone' in event else not zones or reached != [] }}
  - alias: An enrolled person is in a wanted group
    condition: template
    value_template: >-
      {% set event = trigger.to_state.attributes %}
      {{ not groups or event.event_type != 'known'
         or event.get('groups', []) | map('lower') | select('in', groups | map('lower') | list) | list != [] }}
  - alias: It is armed
    condition: template
    value_template: "{{ not armed or states(armed) is match('on|armed_|pending|triggered') }}"

actions:
  - action: !input notify_action
    data:
      title: "edged {{ trigger.to_state.attributes.device }}"
      message: >-
        {% set event = trigger.to_state.attributes %}
        {{ event.name if event.event_type == 'known'
           else 'A stranger' if event.event_type == 'unknown'
           else 'Someone' }} is at camera {{ event.camera }}.
      # By the tag, a visit's later notification replaces its earlier one.
      data: >-
        {% set id = trigger.to_state.attributes.visit %}
        {% set images = device_entities(device_id(trigger.entity_id))
           | select('match', 'image[.]') | select('is_state_attr', 'visit', id) | list %}
        {{ {'tag': id, 'image': '/api/image_proxy/' ~ images[0] ~ '?visit=' ~ id} if images else {'tag': id} }}
