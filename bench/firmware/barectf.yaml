--- !<tag:barectf.org,2020/3/config>
# The same events for barectf, as small as it can make them: an 8-bit id and a 32-bit time.
trace:
  type:
    $include: [stdint.yaml]
    native-byte-order: little-endian
    clock-types:
      ticks: {frequency: 25000000, $c-type: uint32_t}
    data-stream-types:
      default:
        $is-default: true
        $default-clock-type-name: ticks
        $features:
          event-record:
            type-id-field-type: uint8
            timestamp-field-type: {class: unsigned-integer, size: 32, alignment: 8}
        event-record-types:
          begin: &numbered
            payload-field-type: {class: structure, members: [id: uint8]}
          end: *numbered
          enter: *numbered
          exit: *numbered
          switch: *numbered
