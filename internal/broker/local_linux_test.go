package broker

import (
	"strings"
	"testing"
	"time"

	"edged/configs"
	"edged/internal/testkit/lan"
	"edged/internal/testkit/mosquitto"
)

func TestABrokerWithALocalName(t *testing.T) {
	t.Parallel()
	lan.Run(t, []string{"hall.local"}, func() {
		yesterday := time.Now().AddDate(0, 0, -1)
		ca := issue(t, nil, yesterday)
		server := issue(t, ca, yesterday)
		mosquitto.Start(t, "listener 1883 127.0.0.1",
			"listener 8883 127.0.0.1", "certfile "+server.certFile, "keyfile "+server.keyFile,
			"listener 8080 127.0.0.1", "socket_domain ipv4", "protocol websockets")
		for _, url := range []configs.URL{"mqtt://hall.local", "mqtts://hall.local", "ws://hall.local:8080"} {
			if err := roundTrip(t.Context(), configs.MQTT{URL: url, CAFile: ca.certFile}); err != nil {
				t.Errorf("%s: %v", url, err)
			}
		}
		if err := roundTrip(t.Context(), configs.MQTT{URL: "mqtt://attic.local"}); err == nil || !strings.Contains(err.Error(), "cannot be resolved") {
			t.Errorf("a name that nobody has: %v", err)
		}
	})
}
