package main

import (
	"fmt"
	"os"
	"os/user"
	"runtime"
	"strconv"
	"syscall"
)

// becomeDataOwner makes root act as the user who owns the data folder, so that `sudo edged enroll`
// creates files that the service can read, even if it is killed halfway. For others it does nothing.
// From then on, the files that the user named are reached through asCaller.
func (a *app) becomeDataOwner() error {
	settings, err := a.settings()
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	var folder syscall.Stat_t
	if exists := syscall.Stat(settings.Data, &folder) == nil; !exists || folder.Uid == 0 {
		return nil
	}
	uid, gid := int(folder.Uid), int(folder.Gid)
	if err = syscall.Setgroups(groupsOf(uid)); err == nil {
		err = syscall.Setegid(gid)
	}
	if err == nil {
		err = syscall.Seteuid(uid)
	}
	if err != nil {
		return fmt.Errorf("cannot act as the owner of %s: %w", settings.Data, err)
	}
	return nil
}

// groupsOf keeps cameras and pins within reach. A user who is only a number has no groups.
func groupsOf(uid int) []int {
	account, err := user.LookupId(strconv.Itoa(uid))
	if err != nil {
		return nil
	}
	ids, _ := account.GroupIds()
	var groups []int
	for _, id := range ids {
		if group, err := strconv.Atoi(id); err == nil {
			groups = append(groups, group)
		}
	}
	return groups
}

// asCaller runs f with the file rights that the command was started with. They hold for the
// calling goroutine alone, so the rest of the program goes on as the data folder's owner.
func (*app) asCaller(f func() error) error {
	if os.Getuid() != 0 || os.Geteuid() == 0 {
		return f()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// These two calls cannot fail: the kernel answers with the previous id.
	_, _ = syscall.Setfsuid(0), syscall.Setfsgid(os.Getgid())
	defer func() { _, _ = syscall.Setfsuid(os.Geteuid()), syscall.Setfsgid(os.Getegid()) }()
	return f()
}
