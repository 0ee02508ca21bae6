// The recorder's end of the agent's shared memory.
#pragma once
#include "base/error.h"
#include "preload/frames/protocol.h"
#include "record/sample/collect/roster.h"

typedef struct AgentLink AgentLink;

AgentLink *agent_link_open(const SampleSettings *settings, Error *error);
void agent_link_close(AgentLink *link);

// The environment in which `program` gets the agent, or ours if it cannot. For g_strfreev().
char **agent_link_environment(const AgentLink *link, const char *program);

// Turns the messages up to that time into notes.
void agent_link_drain(AgentLink *link, Roster *roster, int64_t until_ns);

// Has samples say whether their thread holds this mutex.
void agent_link_watch(AgentLink *link, uint32_t process_id, uint64_t address);

// Only if the settings asked for frames.
const FrameLog *agent_link_frames(const AgentLink *link);

// Tells the agents that live on to stop.
void agent_link_end(AgentLink *link, Troubles *troubles);
