// Package guest tests the package and the timers under a real systemd and cron.
//
// It makes users and changes the machine, so it runs only in the virtual machine that .ci/guest-test boots.
package guest
