// Package networks gets the pretrained networks from their makers, and reads each maker's format into an [nn.Graph].
package networks

import (
	"fmt"

	"golang.org/x/sync/errgroup"

	"edged/inference/nn"
	"edged/inference/pack"
)

// The names of the files in a pack: a role, and the format that says which reader takes it.
const (
	DetectorFile     = "detector.tflite"
	MeshFile         = "mesh.tflite"
	EmbedderFile     = "embedder.espdl"
	PictureCheckFile = "picture-check.pth"
)

// Graphs are the networks of a pack.
type Graphs struct {
	Detector     nn.Graph // gives a logit and 16 regressors for each anchor
	Mesh         nn.Graph // gives the landmarks, and the chance that it is a face
	Embedder     Embedder
	PictureCheck *nn.Graph // nil if there is none
}

// Embedder gives an embedding, and comes with how its makers feed it.
type Embedder struct {
	nn.Graph
	Scale, Offset float32 // take a level from 0 to 255 to the input
	LastMap       string  // ends the name of its last feature map
}

// Read reads a pack's networks. It keeps no reference to the files.
func Read(files pack.Networks) (g Graphs, err error) {
	const classifier, regressor = "d2sp_classifier_face_4", "d2sp_regressor_face_4"
	tfjs := func(role string, outputs ...string) (nn.Graph, error) {
		return readTFJS(files.Find(role+".graph"), files.Find(role+".weights"), outputs...)
	}
	var group errgroup.Group
	read := func(role string, reader func() error) { group.Go(func() error { return guarded(role, reader) }) }
	read("embedder", func() (err error) {
		if file := files.Find(EmbedderFile); file != nil {
			g.Embedder = Embedder{readESPDL(file, 112), 1 / 127.5, -1, "/features/conv/layers/layers.2/PRelu_output_0"}
			return nil
		}
		g.Embedder = Embedder{Scale: 1.0 / 128, Offset: -127.5 / 128, LastMap: "Conv2d_6_InvResBlock_1/Add"}
		g.Embedder.Graph, err = tfjs("embedder", "Logits/SpatialSqueeze")
		return err
	})
	read("detector", func() (err error) {
		if file := files.Find(DetectorFile); file != nil {
			g.Detector, err = readTFLite(file, classifier, regressor)
		} else {
			g.Detector, err = tfjs("detector", classifier, regressor)
		}
		return err
	})
	read("mesh", func() (err error) {
		if file := files.Find(MeshFile); file == nil {
			g.Mesh, err = tfjs("mesh", "Identity_2", "Identity_1")
		} else if g.Mesh, err = readTFLite(file, "conv2d_21", "conv2d_31"); err == nil {
			g.Mesh.Outputs[1].Sigmoid = true
		}
		return err
	})
	if file := files.Find(PictureCheckFile); file != nil {
		g.PictureCheck = new(nn.Graph)
		read("picture check", func() (err error) { *g.PictureCheck, err = readMiniFASNet(file); return err })
	}
	err = group.Wait()
	return g, err
}

// guarded turns a reader's panic into an error. FlatBuffers and pickles are read by offsets and types that only a sound file has.
func guarded(role string, read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its file is damaged: %v", cause)
		}
		if err != nil {
			err = fmt.Errorf("the %s: %w", role, err)
		}
	}()
	return read()
}
