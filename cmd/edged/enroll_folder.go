package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"edged/internal/photo"
)

// frigateAttempts is the folder that Frigate keeps beside its people, for every face that it tried to name.
const frigateAttempts = "train"

// listPortraits finds FOLDER/Name.jpg and FOLDER/Name/*.jpg. It tells skipped of whatever else
// someone may have meant as a photo.
func listPortraits(folder string, skipped func(path, why string)) ([]portrait, error) {
	var portraits []portrait
	var walk func(dir, person string) error
	walk = func(dir, person string) error {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return fmt.Errorf("cannot read the folder %s: %w", dir, withoutPath(err))
		}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			info, err := os.Stat(path) // through links; a broken one is refused later, as a photo
			switch isDir := err == nil && info.IsDir(); {
			case isClutter(entry.Name()):
			case isDir && person != "":
				skipped(path, "a folder inside a person's folder")
			case isDir && entry.Name() == frigateAttempts:
				skipped(path, "Frigate's unsorted attempts; if this is one person, rename the folder")
			case isDir:
				before := len(portraits)
				if err := walk(path, entry.Name()); err != nil {
					return err
				}
				if len(portraits) == before {
					skipped(path, "no photos in it")
				}
			case !photo.HasPhotoName(entry.Name()):
				skipped(path, "its name does not end as a photo's does")
			default:
				portraits = append(portraits, portrait{cmp.Or(person, withoutPhotoEndings(entry.Name())), path})
			}
		}
		return nil
	}
	if err := walk(folder, ""); err != nil {
		return nil, err
	}
	if len(portraits) == 0 {
		return nil, fmt.Errorf("there are no photos in %s; it should hold Name.jpg or Name/*.jpg", folder)
	}
	return portraits, nil
}

// isClutter recognises what operating systems, archivers and file servers leave in folders.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, ":Zone.Identifier") || slices.Contains([]string{
		"thumbs.db", "desktop.ini", "icon\r", "__macosx", "@eadir", "#recycle", "$recycle.bin", "system volume information", "lost+found",
	}, strings.ToLower(name))
}

// withoutPhotoEndings also undoes Ada.jpg.jpg, which comes of renaming while endings are hidden.
func withoutPhotoEndings(name string) string {
	for photo.HasPhotoName(name) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}
