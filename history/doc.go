// Package history remembers who came when, in a bbolt file of its own.
//
// [History.Receive] only notes a visit in memory, so no disk can hold up a camera. [History.Run] writes each
// visit once it has ended, and a long one also while it lasts. Queries see both.
//
// A visit holds a person's ID, never a name. The history follows the gallery: whoever leaves it is erased here too,
// unless they were merged into someone else or lost to damage. All that shows a face, or is derived from one, is in a
// visit's look, which exists only while pictures are kept and goes with them.
package history
