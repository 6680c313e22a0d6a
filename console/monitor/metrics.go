package monitor

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"edged/console/api"
	"edged/internal/event"
	"edged/visit"
)

// Metrics are the Prometheus series. No label holds a person's name or ID.
type Metrics struct {
	counted *metrics.Set
}

func newMetrics() *Metrics {
	metrics.ExposeMetadata(true) // The library's only switch for TYPE lines.
	return &Metrics{counted: metrics.NewSet()}
}

// series names a metric with its labels, which are given as name, value, name, value.
func series(name string, labels ...string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	pairs := make([]string, 0, len(labels)/2)
	for i := 0; i+1 < len(labels); i += 2 {
		pairs = append(pairs, labels[i]+`="`+escape.Replace(labels[i+1])+`"`)
	}
	return fmt.Sprintf("%s{%s}", name, strings.Join(pairs, ","))
}

func (m *Metrics) eventCounter(camera string, t event.Decision) *metrics.Counter {
	return m.counted.GetOrCreateCounter(series("edged_events_total", "camera", camera, "type", string(t)))
}

type cameraMeter struct {
	frames                         *metrics.Counter
	motion, detect, mesh, describe *metrics.PrometheusHistogram
}

func (m *Metrics) forCamera(camera string) *cameraMeter {
	for _, t := range event.Decisions() {
		m.eventCounter(camera, t) // A series that starts at zero lets rate() see its first event.
	}
	stage := func(name string) *metrics.PrometheusHistogram {
		buckets := []float64{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5}
		return m.counted.NewPrometheusHistogramExt(series("edged_stage_seconds", "camera", camera, "stage", name), buckets)
	}
	return &cameraMeter{
		frames: m.counted.NewCounter(series("edged_frames_total", "camera", camera)),
		motion: stage("motion"), detect: stage("detect"), mesh: stage("mesh"), describe: stage("describe"),
	}
}

func (c *cameraMeter) observe(spent visit.Spent) {
	c.frames.Inc()
	observeIfRun(c.motion, spent.Motion)
	observeIfRun(c.detect, spent.Detect)
	observeIfRun(c.mesh, spent.Mesh)
	observeIfRun(c.describe, spent.Describe)
}

func observeIfRun(stage *metrics.PrometheusHistogram, spent time.Duration) {
	if spent > 0 {
		stage.Update(spent.Seconds())
	}
}

// Write writes every series in Prometheus's text format.
func (m *Metrics) Write(w io.Writer, system api.System, model api.Model) {
	m.counted.WritePrometheus(w)
	currentState(system, model).WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
}

func currentState(system api.System, model api.Model) *metrics.Set {
	state := metrics.NewSet()
	gauge := func(name string, value float64) { state.GetOrCreateGauge(name, nil).Set(value) }
	flag := func(name string, on bool) {
		gauge(name, 0)
		if on {
			gauge(name, 1)
		}
	}
	gauge(series("edged_build_info", "version", system.Version), 1)
	gauge("edged_model_version", float64(model.Installed))
	gauge("edged_people", float64(system.People))
	gauge("edged_warnings", float64(len(system.Warnings)))
	flag("edged_armed", system.Armed)
	for _, camera := range system.Cameras {
		flag(series("edged_camera_online", "camera", camera.Name), camera.Online)
		state.GetOrCreateCounter(series("edged_frames_dropped_total", "camera", camera.Name)).Set(camera.Dropped)
		state.GetOrCreateCounter(series("edged_faces_untracked_total", "camera", camera.Name)).Set(camera.Untracked)
	}
	if broker := system.Broker; broker != nil {
		flag("edged_mqtt_connected", broker.Connected)
		gauge("edged_mqtt_waiting_events", float64(broker.Waiting))
		state.NewCounter("edged_mqtt_lost_events_total").Set(broker.Lost)
	}
	if system.Celsius != nil {
		gauge("edged_temperature_celsius", *system.Celsius)
	}
	return state
}
