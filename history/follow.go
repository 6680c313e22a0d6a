package history

import "errors"

// followGallery erases whoever was erased there, and hands the visits of someone who was merged to their heir.
func (h *History) followGallery() error {
	changed := h.gallery.Changed()
	if h.follows(changed) {
		return nil
	}
	heirs := map[string]member{}
	var altered []member
	err := h.file.view(func(s *store) error {
		members, err := s.members()
		for _, m := range members {
			switch now := h.fate(m); {
			case now.ID != m.ID:
				heirs[m.ID] = now
			case now != m:
				altered = append(altered, now)
			}
		}
		return err
	})
	if err == nil && len(heirs)+len(altered) > 0 {
		err = h.handOver(heirs, altered)
	}
	if err == nil {
		h.followed.Store(&changed)
	}
	return err
}

func (h *History) follows(state <-chan struct{}) bool {
	followed := h.followed.Load()
	return followed != nil && *followed == state
}

// catchUp keeps a query from showing whom the gallery has just erased or merged. A failure is for [History.Run] to report.
func (h *History) catchUp() {
	if !h.follows(h.gallery.Changed()) && h.Problem() == nil {
		_ = h.FollowGallery()
	}
}

// handOver gives each ID's visits to its heir, and erases them if that is nobody. The members go last, so
// that the work is taken up again after a power cut.
func (h *History) handOver(heirs map[string]member, altered []member) error {
	pick := func(s *store) (keys []Key) {
		for id := range heirs {
			if keys = append(keys, s.newest(Query{Person: id}, 0, lastKey, perCommit-len(keys))...); len(keys) == perCommit {
				break
			}
		}
		return keys
	}
	move := func(s *store, key Key) error {
		v, err := s.visit(key)
		heir, leaving := heirs[v.Person]
		switch {
		case err != nil:
			return err
		case !leaving:
			return errMisplaced
		case heir.ID == "":
			return s.deleteVisit(key)
		}
		v.Person = heir.ID
		return errors.Join(s.register(heir), s.putVisit(v))
	}
	return h.inBatches(pick, move, new(true), func(s *store) error {
		err := s.handOverLooks(heirs)
		for id := range heirs {
			err = errors.Join(err, s.bucket(memberKind).Delete([]byte(id)))
		}
		for _, m := range altered {
			err = errors.Join(err, s.putMember(m))
		}
		return err
	})
}

func (s *store) handOverLooks(heirs map[string]member) error {
	looks, err := s.looks(func(l *look) bool {
		_, leaving := heirs[l.Resembles]
		return leaving
	})
	for _, l := range looks {
		if heir := heirs[l.Resembles]; heir.ID == "" {
			err = errors.Join(err, s.deletePictures(l.Key))
		} else {
			l.Resembles = heir.ID
			err = errors.Join(err, s.register(heir), s.putLook(l))
		}
	}
	return err
}

// settlePending does to the visits in memory what followGallery does to the file.
func (h *History) settlePending() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for id, p := range h.pending {
		if p.Person != "" {
			if p.Person = h.fate(member{ID: p.Person}).ID; p.Person == "" {
				delete(h.pending, id)
			}
		}
		if p.resembles != "" {
			if p.resembles = h.fate(member{ID: p.resembles}).ID; p.resembles == "" {
				p.face, p.scene, p.wantsScene, p.faceless = nil, nil, false, true
			}
		}
	}
}
