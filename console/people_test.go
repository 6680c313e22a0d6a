package console_test

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"mime/multipart"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"edged/console/api"
	"edged/internal/people"
	"edged/internal/picture"
)

func front(p people.Person) *bytes.Reader { return bytes.NewReader(p.JPEG(people.Front)) }

func (r *rig) enroll(p people.Person) api.Person {
	return must(r.socket.Enroll(r.t.Context(), p.Name(), front(p), api.EnrollOptions{}))
}

func TestTheClientManagesPeopleThroughTheSocket(t *testing.T) {
	r, ctx := start(t), t.Context()
	if got := r.expect(200, "GET /api/people", "").body; got != "[]\n" {
		t.Errorf("nobody is listed as %s", got)
	}
	ada := r.enroll(people.Ada)
	if faces := must(r.socket.Identify(ctx, bytes.NewReader(people.Ada.JPEG(people.Smiling)))); len(faces) != 1 || faces[0].Name != "Ada" {
		t.Errorf("identified %+v", faces)
	}
	must(jpeg.Decode(bytes.NewReader(must(r.socket.Photo(ctx, "ada", ada.Photos[0].ID)))))

	counter := must(r.socket.AddCounterExample(ctx, ada.ID, front(people.Ben), 0)).CounterExamples[0]
	if err := r.socket.RemovePhoto(ctx, ada.ID, counter.ID); err != nil || len(must(r.socket.Person(ctx, "Ada")).CounterExamples) > 0 {
		t.Errorf("the counter-example stayed: %v", err)
	}

	var backup bytes.Buffer
	if err := errors.Join(r.socket.Export(ctx, &backup), r.socket.Remove(ctx, "Ada"), r.socket.DismissDamage(ctx)); err != nil {
		t.Fatal(err)
	}
	r.enroll(people.Ben)
	shown := must(r.socket.Import(ctx, bytes.NewReader(backup.Bytes()), api.ImportOptions{Replace: true, DryRun: true}))
	want := api.Imported{Added: 1, Removed: 1, Losses: []string{"Ben: erased, with all their photos"}}
	if got := must(r.socket.Import(ctx, &backup, api.ImportOptions{Replace: true, Plan: shown.Plan})); !reflect.DeepEqual(got, want) || r.store.Status().Pending > 0 {
		t.Errorf("imported %+v", got)
	}
	if all := must(r.socket.People(ctx)); len(all) != 1 || all[0].ID != ada.ID {
		t.Errorf("people: %+v", all)
	}
}

func TestAnyNameCrossesTheSocketUnchanged(t *testing.T) {
	r, ctx := start(t), t.Context()
	who := r.enroll(people.Ada).ID
	for _, name := range []string{"..", ".", "/", "a/../b/", "100%", "%2F", "a?b#c&d=e+f;", `<img src=x> "\`, "李 Zoë 🙂", "{who}"} {
		must(r.socket.Rename(ctx, who, name))
		if found, err := r.socket.Person(ctx, name); err != nil || found.Name != name {
			t.Fatalf("%q was found as %q: %v", name, found.Name, err)
		}
		if same, err := r.socket.Enroll(ctx, name, front(people.Ada), api.EnrollOptions{}); err != nil || same.Name != name {
			t.Fatalf("%q was enrolled as %q: %v", name, same.Name, err)
		}
		who = name
	}
	if _, err := r.socket.Person(ctx, ""); api.CodeOf(err) != api.CodeNotFound || strings.Contains(err.Error(), "API") {
		t.Errorf("an empty name gave %v", err)
	}
}

func TestAGroupPhotoIsEnrolledByNumber(t *testing.T) {
	r, ctx := start(t), t.Context()
	group := must(picture.SideBySide(300, people.Cleo.Picture(people.Front), people.Ada.Picture(people.Front), people.Ben.Picture(people.Front)).JPEG(90))
	_, err := r.socket.Enroll(ctx, "Ben", bytes.NewReader(group), api.EnrollOptions{})
	if refusal, ok := errors.AsType[*api.Error](err); !ok || refusal.Code != api.CodeSeveralFaces || len(refusal.Faces) != 3 {
		t.Fatalf("got %#v", err)
	}
	must(r.socket.Enroll(ctx, "Ben", bytes.NewReader(group), api.EnrollOptions{Face: 3}))
	if faces := must(r.socket.Identify(ctx, bytes.NewReader(group))); faces[2].Name != "Ben" || faces[0].Box[0] > faces[1].Box[0] {
		t.Errorf("identified %+v", faces)
	}
	if _, err := r.socket.Enroll(ctx, "Twin", front(people.Ben), api.EnrollOptions{}); api.CodeOf(err) != api.CodeNeedsForce {
		t.Errorf("the same face under another name gave %v", err)
	}
	must(r.socket.Enroll(ctx, "Twin", front(people.Ben), api.EnrollOptions{Force: true}))
}

// Identify lists faces in the background, which enrolment does not count. A tap on one of them, or
// beside one, must never enrol somebody else.
func TestAFaceIsEnrolledByItsPlace(t *testing.T) {
	r, ctx := start(t), t.Context()
	canvas := picture.NewCanvas(960, 400, color.Gray{Y: 128})
	canvas.Paste(image.Rect(0, 100, 130, 230), people.Cleo.Picture(people.Front))
	canvas.Paste(image.Rect(160, 0, 560, 400), people.Ada.Picture(people.Front))
	canvas.Paste(image.Rect(560, 0, 960, 400), people.Ben.Picture(people.Front))
	group := must(canvas.Picture().JPEG(90))
	enroll := func(name string, x, y int) error {
		_, err := r.socket.Enroll(ctx, name, bytes.NewReader(group), api.EnrollOptions{At: &image.Point{X: x, Y: y}})
		return err
	}
	if err := enroll("Nobody", 560, 10); api.CodeOf(err) != api.CodeInvalid {
		t.Errorf("a place without a face gave %v", err)
	}
	if err := enroll("Ada", 360, 220); err != nil {
		t.Fatal(err)
	}
	if err := enroll("Cleo", 65, 170); api.CodeOf(err) != api.CodeInvalid {
		t.Errorf("a face in the background gave %v", err)
	}
	if faces := must(r.socket.Identify(ctx, bytes.NewReader(group))); len(faces) != 3 || faces[1].Name != "Ada" || faces[2].Name != "" {
		t.Errorf("identified %+v", faces)
	}
}

func TestAPhotoMayComeInAForm(t *testing.T) {
	r := start(t)
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(must(form.CreateFormFile("photo", "ada.jpg")).Write(people.Ada.JPEG(people.Front)))
	if err := form.Close(); err != nil {
		t.Fatal(err)
	}
	got := r.expect(200, "POST /api/people?name=Ada", body.String(), "Content-Type", form.FormDataContentType())
	if person := decoded[api.Person](got); len(person.Photos) != 1 {
		t.Errorf("enrolled %+v", person)
	}
}

func TestTheReasonForRefusingALargeFileArrives(t *testing.T) {
	r := start(t)
	junk := strings.Repeat("not a photo ", 2<<20)
	if _, err := r.socket.Identify(t.Context(), strings.NewReader(junk)); api.CodeOf(err) != api.CodeInvalid {
		t.Errorf("on the socket: %v", err)
	}
	r.expect(400, "POST /api/backup", junk)

	unreadable := errors.New("input/output error")
	if _, err := r.socket.Identify(t.Context(), iotest.ErrReader(unreadable)); !errors.Is(err, unreadable) {
		t.Errorf("an unreadable file gave %v", err)
	}
}
