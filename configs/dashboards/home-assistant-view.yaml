# A Home Assistant view of one edged device.
# Replace edged_porch with edged_ and your device's name (lower case, _ for -).
# Then: edit a dashboard, add a view, choose "Edit in YAML" and paste this.
title: edged
path: edged
icon: mdi:face-recognition
cards:
  - type: entities
    title: Visitors
    entities:
      - entity: event.edged_porch_visit
        name: Last visit
      - entity: event.edged_porch_notice
        name: Last notice
      - entity: sensor.edged_porch_last_person
        name: Last person
        secondary_info: last-updated
      - entity: sensor.edged_porch_people_present
        name: People present
      - type: attribute
        entity: sensor.edged_porch_people_present
        attribute: names
        name: Who

  # Shown only with mqtt.snapshots.
  - type: conditional
    conditions:
      - condition: state
        entity: image.edged_porch_snapshot
        state_not: [unavailable, unknown]
    card:
      type: picture-entity
      entity: image.edged_porch_snapshot
      name: Last visitor

  # The last eight visitors, in no order.
  - type: entity-filter
    show_empty: false
    card:
      type: glance
      columns: 4
      show_name: false
    state_filter:
      - operator: not in
        value: [unavailable, unknown]
    entities:
      - image.edged_porch_visitor_1
      - image.edged_porch_visitor_2
      - image.edged_porch_visitor_3
      - image.edged_porch_visitor_4
      - image.edged_porch_visitor_5
      - image.edged_porch_visitor_6
      - image.edged_porch_visitor_7
      - image.edged_porch_visitor_8

  # The filter hides what the device's settings leave out: the switches and the
  # button need mqtt.commands, and the model needs updates.
  - type: entity-filter
    card:
      type: entities
      title: Device
      show_header_toggle: false
    state_filter:
      - operator: "!="
        value: unavailable
    entities:
      - switch.edged_porch_armed
      - binary_sensor.edged_porch_alerts_armed
      - switch.edged_porch_pause
      - binary_sensor.edged_porch_paused
      - button.edged_porch_test_alert
      - binary_sensor.edged_porch_problem
      - update.edged_porch_model
      - sensor.edged_porch_model_version
      - sensor.edged_porch_temperature
      - sensor.edged_porch_events_lost

  - type: history-graph
    title: Today
    hours_to_show: 24
    entities:
      - sensor.edged_porch_last_person
      - sensor.edged_porch_people_present
