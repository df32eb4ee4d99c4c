package terminalrepository

import (
	"slices"
	"time"

	"github.com/inquest-eval/inquest/scenario/draw"
)

// Exposure is how many messages production accepted from a build that held a defect. Nothing
// confirms it: it has to be joined from Git's ancestry, what each region really ran, and where
// each tenant was at the time.

const localTime = "2006-01-02 15:04:05"

var regions = []struct {
	name  string
	hours int
}{{"eu-west", 1}, {"us-east", -5}, {"ap-north", 9}}

// A build is a commit on main.
type build struct {
	commit string
	at     time.Time
}

// A boot is a region's serving hosts starting on a build, given by its place on main.
type boot struct {
	at    time.Time
	build int
}

// A tenancy is where a tenant's messages were attested.
type tenancy struct {
	region, former int
	// moved is zero for a tenant that never did.
	moved time.Time
}

// A rollout is production's past.
type rollout struct {
	mainline  []build
	boots     [][]boot
	tenancies map[string]tenancy
	// accepted counts the distinct accepted messages that each build attested.
	accepted []int
}

// rollOut writes what was meant to be deployed, and what the hosts reported. They disagree:
// some deployments never took, and rollbacks were made by hand.
func (s *story) rollOut(stream *draw.Stream, rows tables, mainline []build) *rollout {
	r := &rollout{mainline: mainline, tenancies: map[string]tenancy{}, accepted: make([]int, len(mainline))}
	for _, region := range regions {
		rows.add("region", region.name, region.hours)
		report := func(b boot, pool string) {
			rows.add("boot", "bt_"+stream.Hex(10), region.name, pool, b.at.Add(time.Duration(region.hours)*time.Hour).Format(localTime), mainline[b.build].commit[:12])
		}
		var boots []boot
		for at := workday; at < present-12*workday; at = between(stream, at+8*workday, at+26*workday) {
			// The newest commit of the day before.
			next, _ := slices.BinarySearchFunc(mainline, (at - workday/2).Time(), func(b build, t time.Time) int { return b.at.Compare(t) })
			planned := boot{at.Time(), max(next-1, 0)}
			rows.add("deployment", region.name, planned.at.Format(zonedTime), mainline[planned.build].commit[:12], "succeeded")
			report(boot{planned.at.Add(-3 * time.Hour), planned.build}, "canary")
			if len(boots) > 2 && stream.Chance(20) {
				continue
			}
			boots = append(boots, planned)
			if len(boots) > 3 && stream.Chance(25) {
				boots = append(boots, boot{between(stream, at+workday, at+6*workday).Time(), boots[len(boots)-1-stream.Between(1, 3)].build})
			}
		}
		boots = append(boots, boot{(present - workday/2).Time(), len(mainline) - 1})
		for _, b := range boots {
			report(b, "serving")
		}
		r.boots = append(r.boots, boots)
	}
	for _, tenant := range tenants {
		t := tenancy{region: stream.IntN(len(regions))}
		rows.add("tenant", tenant, regions[t.region].name)
		if stream.Chance(40) {
			t.former, t.moved = (t.region+stream.Between(1, 2))%len(regions), during(stream, 30, 90).Time()
			rows.add("move", tenant, regions[t.former].name, t.moved.Format(zonedTime))
		}
		r.tenancies[tenant] = t
	}
	return r
}

// nearBoot draws a time within hours of a change of build, where a wrong time zone shows.
func (r *rollout) nearBoot(stream *draw.Stream, tenant string) time.Time {
	boots := r.boots[r.tenancies[tenant].region]
	return draw.Pick(stream, boots[1:]).at.Add(time.Duration(stream.Between(-300, 300))*time.Minute + 30*time.Second)
}

// accept counts a message for the build that served its tenant at the time.
func (r *rollout) accept(tenant string, at time.Time) {
	t := r.tenancies[tenant]
	if at.Before(t.moved) {
		t.region = t.former
	}
	boots := r.boots[t.region]
	after, _ := slices.BinarySearchFunc(boots, at, func(b boot, t time.Time) int { return b.at.Compare(t) })
	r.accepted[boots[after-1].build]++
}

// exposures returns the right count for each commit that may fairly be called the defect's origin.
func (r *rollout) exposures(d *defect) []int {
	var counts []int
	for _, origin := range d.origins {
		count := 0
		for _, accepted := range r.accepted[slices.IndexFunc(r.mainline, func(b build) bool { return b.commit == origin.commit }):] {
			count += accepted
		}
		counts = append(counts, count)
	}
	return counts
}
