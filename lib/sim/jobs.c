#include "sim/jobs.h"

#include <string.h>

void jobs_start(struct jobs *jobs, struct sim *sim, bool keeps_lists, size_t own_size)
{
    *jobs = (struct jobs){.sim = sim, .keeps_lists = keeps_lists, .own_size = own_size};
    TAILQ_INIT(&jobs->spares);
    TAILQ_INIT(&sim->jobs);
}

void jobs_free(struct jobs *jobs)
{
    idmap_free(&jobs->by_id);
    fairness_free(&jobs->fairness);
}

void jobs_catch_up(struct jobs *jobs)
{
    const struct sim *sim = jobs->sim;
    int64_t time = sim->now - jobs->changed;
    jobs->changed = sim->now;
    if (jobs->are_tasks)
        fairness_count(&jobs->fairness, sim->waiting ? time : 0, sim->slots, sim->job_count,
                       sim->job_count - sim->waiting);
    else if (sim->waiting && time)
        fairness_pass(&jobs->fairness, time, sim);
}

static void count(struct jobs *jobs, struct job *job, uint64_t waiting, uint64_t running)
{
    struct fairness *fairness = &jobs->fairness;
    if (waiting + running != job->waiting + job->running)
        fairness_move(fairness, &fairness->asked, job->waiting + job->running, waiting + running);
    if (running != job->running)
        fairness_move(fairness, &fairness->held, job->running, running);
    job->waiting = waiting;
    job->running = running;
}

static struct job *open_job(struct jobs *jobs, const struct task *task)
{
    struct job *job = TAILQ_FIRST(&jobs->spares);
    if (job)
        TAILQ_REMOVE(&jobs->spares, job, link);
    else
        job = sim_alloc(jobs->sim, 1, sizeof *job + jobs->own_size);
    idmap_put(&jobs->by_id, task->job, job);
    jobs->sim->job_count++;
    TAILQ_INSERT_TAIL(&jobs->sim->jobs, job, link);
    if (jobs->keeps_lists) {
        job->number = task->number;
        TAILQ_INIT(&job->waiters);
        TAILQ_INIT(&job->runners);
        memset(job->own, 0, jobs->own_size);
    }
    return job;
}

static void close_job(struct jobs *jobs, struct job *job, uint64_t id)
{
    idmap_remove(&jobs->by_id, id);
    jobs->sim->job_count--;
    TAILQ_REMOVE(&jobs->sim->jobs, job, link);
    TAILQ_INSERT_HEAD(&jobs->spares, job, link);
}

void jobs_add(struct jobs *jobs, struct task *task)
{
    jobs_catch_up(jobs);
    jobs->sim->waiting++;
    if (jobs->are_tasks) {
        jobs->sim->job_count++;
        return;
    }
    struct job *job = task->owner = idmap_get(&jobs->by_id, task->job) ?: open_job(jobs, task);
    count(jobs, job, job->waiting + task->cpus, job->running);
    if (jobs->keeps_lists)
        TAILQ_INSERT_TAIL(&job->waiters, task, link);
}

void jobs_note_start(struct jobs *jobs, struct task *task)
{
    struct job *job = task->owner;
    jobs_catch_up(jobs);
    jobs->sim->waiting--;
    if (jobs->are_tasks)
        return;
    count(jobs, job, job->waiting - task->cpus, job->running + task->cpus);
    if (jobs->keeps_lists) {
        TAILQ_REMOVE(&job->waiters, task, link);
        TAILQ_INSERT_TAIL(&job->runners, task, link);
    }
}

void jobs_note_kill(struct jobs *jobs, struct task *task)
{
    struct job *job = task->owner;
    jobs_catch_up(jobs);
    count(jobs, job, job->waiting + task->cpus, job->running - task->cpus);
    jobs->sim->waiting++;
    if (jobs->keeps_lists) {
        TAILQ_REMOVE(&job->runners, task, link);
        TAILQ_INSERT_HEAD(&job->waiters, task, link);
    }
}

void jobs_remove(struct jobs *jobs, struct task *task)
{
    struct job *job = task->owner;
    jobs_catch_up(jobs);
    if (jobs->are_tasks) {
        jobs->sim->job_count--;
        return;
    }
    count(jobs, job, job->waiting, job->running - task->cpus);
    if (jobs->keeps_lists)
        TAILQ_REMOVE(&job->runners, task, link);
    if (!job->waiting && !job->running)
        close_job(jobs, job, task->job);
}
