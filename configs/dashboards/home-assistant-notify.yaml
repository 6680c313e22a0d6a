# Copy to config/blueprints/automation/edged/ in Home Assistant, then create an automation from it.
blueprint:
  name: "edged: tell me who is there"
  description: >-
    Sends a notification when edged sees someone. A printed photo can pass for
    a person, so never let such an automation open a lock.
  domain: automation
  homeassistant:
    min_version: 2024.11.0
  input:
    visit:
      name: Visit entity
      selector:
        entity:
          filter:
            integration: mqtt
            domain: event
    kinds:
      name: Notify for
      default: [known, unknown]
      selector:
        select:
          multiple: true
          options:
            - {value: known, label: Enrolled people}
            - {value: unknown, label: Strangers}
            - {value: unclear, label: Faces that were not seen well enough}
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

triggers:
  # An entity that returns from unavailable shows its last event again.
  - trigger: state
    entity_id: !input visit
    not_from: unavailable
    not_to: [unavailable, unknown]

variables:
  kinds: !input kinds
  max_age: !input max_age

conditions:
  - alias: It is of a wanted kind
    condition: template
    value_template: "{{ trigger.to_state.attributes.event_type in kinds }}"
  - alias: It is not a second copy of the last event
    condition: template
    value_template: >-
      {{ trigger.from_state is not none
         and trigger.from_state.attributes.get('id') != trigger.to_state.attributes.id }}
  - alias: It is fresh by our clock, and by the device's if that one is set
    condition: template
    value_template: >-
      {% set event = trigger.to_state %}
      {{ as_timestamp(now()) - as_timestamp(event.state, 0) < max_age
         and (not event.attributes.clock_synced
              or as_timestamp(now()) - as_timestamp(event.attributes.time, 0) < max_age) }}

actions:
  - action: !input notify_action
    data:
      title: "edged {{ trigger.to_state.attributes.device }}"
      message: >-
        {% set event = trigger.to_state.attributes %}
        {{ event.name if event.event_type == 'known'
           else 'A stranger' if event.event_type == 'unknown'
           else 'Someone' }} is at camera {{ event.camera }}.
