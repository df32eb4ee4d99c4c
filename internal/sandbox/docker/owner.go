package docker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/moby/moby/client"
)

const (
	// ownerLabel marks each container and volume with HOST:FOLDER. The process that made it keeps
	// that folder locked, and the cache removes the folder when the lock ends.
	ownerLabel = "inquest.owner"
	// unknownOwnerGrace is how long what another host made may go unused.
	unknownOwnerGrace = 24 * time.Hour
)

type owner struct {
	sync.Mutex
	host, folder string
	// unlock is never called. Keeping it keeps the lock.
	unlock func()
}

func (b *Backend) labels() (map[string]string, error) {
	o := &b.owner
	o.Lock()
	defer o.Unlock()
	if o.folder == "" {
		var err error
		if o.folder, o.unlock, err = b.store.NewScratch(); err != nil {
			return nil, fmt.Errorf("mark this process in the cache: %w", err)
		}
		o.host, _ = os.Hostname()
	}
	return map[string]string{ownerLabel: o.host + ":" + o.folder}, nil
}

// sweep removes the containers and volumes of dead processes. It uses no force, so the daemon
// keeps whatever runs or is in use. A sandbox needs none: it ends with its owner's connection.
func (b *Backend) sweep(ctx context.Context, d *daemon) error {
	ours := client.Filters{}.Add("label", ownerLabel)
	containers, containersErr := d.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: ours})
	volumes, volumesErr := d.VolumeList(ctx, client.VolumeListOptions{Filters: ours})
	if err := errors.Join(containersErr, volumesErr, b.store.Sweep()); err != nil {
		return fmt.Errorf("look for what dead processes left in Docker: %w", err)
	}
	for _, c := range containers.Items {
		if abandoned(c.Labels[ownerLabel], time.Unix(c.Created, 0)) {
			_, _ = d.ContainerRemove(ctx, c.ID, client.ContainerRemoveOptions{RemoveVolumes: true})
		}
	}
	for _, v := range volumes.Items {
		if created, err := time.Parse(time.RFC3339, v.CreatedAt); err == nil && abandoned(v.Labels[ownerLabel], created) {
			_, _ = d.VolumeRemove(ctx, v.Name, client.VolumeRemoveOptions{})
		}
	}
	return nil
}

func abandoned(label string, created time.Time) bool {
	host, folder, _ := strings.Cut(label, ":")
	if here, _ := os.Hostname(); host != here {
		return time.Since(created) > unknownOwnerGrace
	}
	_, err := os.Stat(folder)
	return errors.Is(err, fs.ErrNotExist)
}
