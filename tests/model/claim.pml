/* The claim of one name among three regions, with any number of retries and of lost disks, one
   at a time. `./dev model` checks exhaustively that two links with the name never both survive.

   The model allows more than the protocol does, so what is safe here is safe there:

   - A log is a set of entries. A node may get any entry that another has, at any time or never,
     which covers every commit order, relay, delay and dropped connection.
   - An answer travels behind its sender's log. So it carries the set that the sender had, and
     counts only once the receiver has all of that.
   - A voter keeps no record. So a request, a "no" and a lost "yes" change nothing, and a voter may
     say yes whenever the rule allows it.
   - Nothing leaves a node before all that it logged earlier is fsynced. So what a crash drops never
     happened, and a crash is a timeout: a claimant may give up at any moment.
   - A claim that was given up can only hold others back. So it vanishes from every log at once,
     and each node needs but one claim.
   - A lost disk leaves any subset of its log, which covers a wipe and every earlier copy of it.

   It leaves out the removal of a region, and a copy from before an earlier loss of the same disk,
   which can bring back a link that the cluster had written off.

   Each of these switches breaks one rule, and spin must then find two links:

     VOTES_OVERTAKE_LOG    A vote counts before the voter's log has arrived.
     NO_GENERATOR_VOTE     Any majority will do for a name that a node could generate.
     VOTE_AT_ONCE          A restored node votes before it has caught up,
     GIVE_UP_AT_ONCE       or ends its old claims,
     GENERATE_AT_ONCE      or generates the name.
     CATCH_UP_FROM_ONE     It catches up from one other voter, not from all.

   With NEVER_GRANTED, spin must find that a claim can succeed. */

#define NODES 3
#define NOBODY NODES
#define GENERATOR 0

#define BIT(i) (1 << (i))
#define HAS(set, subset) (((set) & (subset)) == (subset))
#define SEVERAL(set) (((set) & ((set) - 1)) != 0)
#define EVERYONE (BIT(NODES) - 1)

/* The entries. CREATE is both a link and the end of its claim. */
#define CLAIM(n) BIT(n)
#define CREATE(n) BIT(NODES + (n))
#define GENERATED BIT(2 * NODES)
#define ENTRIES (2 * NODES + 1)

#define LINKS(set) ((set) >> NODES)
#define OPEN_CLAIMS(set) ((set) & ~LINKS(set) & EVERYONE)
#define WITH_CLAIMS(set) ((set) | (LINKS(set) & EVERYONE)) /* A create comes after its claim. */
#define LOOKS_FREE(n) (OPEN_CLAIMS(logs[n]) == 0 && LINKS(logs[n]) == 0)
#define SURVIVING (logs[0] | logs[1] | logs[2])

byte logs[NODES];
bool generable; /* Whether GENERATOR could generate the name. */

/* What each claimant holds in memory. */
byte votes[NODES];  /* The nodes that have said yes; none unless it is claiming. */
byte behind[NODES]; /* What their answers travel behind, and has not arrived. */

/* The one node that has lost its disk and not yet caught up. */
byte restored = NOBODY;
byte answered;  /* The nodes that have answered it, each on a new connection. */
byte owed;      /* What their answers travel behind, and has not arrived. */
byte in_flight; /* What its old connections may still deliver. */

#ifdef VOTE_AT_ONCE
#define MAY_VOTE(n) true
#else
#define MAY_VOTE(n) (restored != n)
#endif

#ifdef GIVE_UP_AT_ONCE
#define MAY_GIVE_UP(n) true
#else
#define MAY_GIVE_UP(n) (restored != n)
#endif

#ifdef GENERATE_AT_ONCE
#define MAY_GENERATE(n) true
#else
#define MAY_GENERATE(n) (restored != n)
#endif

#ifdef VOTES_OVERTAKE_LOG
#define AHEAD_OF_VOTE(n) 0
#else
#define AHEAD_OF_VOTE(n) logs[n]
#endif

#ifdef NO_GENERATOR_VOTE
#define ENOUGH(votes) SEVERAL(votes)
#else
#define ENOUGH(votes) (SEVERAL(votes) && (!generable || HAS(votes, BIT(GENERATOR))))
#endif

#ifdef CATCH_UP_FROM_ONE
#define HEARD_ENOUGH SEVERAL(answered)
#else
#define HEARD_ENOUGH (answered == EVERYONE)
#endif

inline append(n, entries) {
  logs[n] = logs[n] | (entries);
  behind[n] = behind[n] & ~logs[n];
  owed = (restored == n -> owed & ~logs[n] : owed);
  in_flight = in_flight & ~logs[n];
  assert(!SEVERAL(LINKS(SURVIVING)))
}

/* A node that has lost its disk might make a second link under the entry of its first. */
inline create(n, link) {
  assert(!HAS(SURVIVING, link));
  append(n, link)
}

inline stop_claiming(n) {
  votes[n] = 0;
  behind[n] = 0
}

#define OFFERED(n) ((SURVIVING | (HAS(answered, BIT(n)) -> 0 : in_flight)) & ~logs[n])

proctype Shipper(byte receiver; byte entry) {
end:
  do
  :: d_step { HAS(OFFERED(receiver), entry) -> append(receiver, WITH_CLAIMS(entry)) }
  od
}

proctype Claimant(byte me) {
  byte n;
end:
  do
  :: d_step { /* Claims the name, which is its own vote. */
       restored != me && LOOKS_FREE(me) ->
       append(me, CLAIM(me));
       votes[me] = BIT(me)
     }
  :: d_step { /* Is granted it. */
       ENOUGH(votes[me]) && behind[me] == 0 && LINKS(logs[me]) == 0 ->
#ifdef NEVER_GRANTED
       assert(false);
#endif
       create(me, CREATE(me));
       stop_claiming(me)
     }
  :: d_step { /* Is refused, times out or crashes. */
       votes[me] != 0 -> stop_claiming(me)
     }
  :: d_step { /* Logs that it gave up. */
       MAY_GIVE_UP(me) && votes[me] == 0 && HAS(OPEN_CLAIMS(logs[me]), CLAIM(me)) ->
       for (n : 0 .. NODES - 1) {
         logs[n] = logs[n] & ~CLAIM(me);
         behind[n] = behind[n] & ~CLAIM(me)
       }
       n = 0;
       owed = owed & ~CLAIM(me);
       in_flight = in_flight & ~CLAIM(me)
     }
  od
}

proctype Voter(byte me; byte claimant) {
end:
  do
  :: d_step {
       MAY_VOTE(me) && votes[claimant] != 0 && OPEN_CLAIMS(logs[me]) == CLAIM(claimant) ->
       votes[claimant] = votes[claimant] | BIT(me);
       behind[claimant] = behind[claimant] | (AHEAD_OF_VOTE(me) & ~logs[claimant])
     }
  od
}

proctype Generator() {
end:
  do
  :: d_step { MAY_GENERATE(GENERATOR) && LOOKS_FREE(GENERATOR) -> create(GENERATOR, GENERATED) }
  od
}

proctype Disk(byte me) {
  byte i;
end:
  do
  :: atomic { /* Is lost. */
       restored == NOBODY ->
       restored = me;
       answered = BIT(me);
       stop_claiming(me);
       in_flight = logs[me];
       for (i : 0 .. ENTRIES - 1) {
         if
         :: HAS(logs[me], BIT(i)) -> logs[me] = logs[me] & ~BIT(i)
         :: skip
         fi
       }
       i = 0;
       logs[me] = WITH_CLAIMS(logs[me]);
       in_flight = in_flight & ~SURVIVING
     }
  :: d_step { /* Answers the node that lost its own. */
       restored != NOBODY && !HAS(answered, BIT(me)) ->
       answered = answered | BIT(me);
       owed = owed | (logs[me] & ~logs[restored])
     }
  :: d_step { /* Has caught up. */
       restored == me && HEARD_ENOUGH && owed == 0 ->
       restored = NOBODY;
       answered = 0;
       in_flight = 0
     }
  od
}

init {
  byte n, i;
  atomic {
    for (n : 0 .. NODES - 1) {
      for (i : 0 .. ENTRIES - 1) {
        run Shipper(n, BIT(i))
      }
      run Claimant(n);
      run Voter(n, (n + 1) % NODES);
      run Voter(n, (n + 2) % NODES);
      run Disk(n)
    }
    if
    :: generable = true; run Generator()
    :: skip
    fi
  }
}
