/*
 * N lump deals of v0.3 that share a clock and one payer's funds. It has the same states as
 *
 *     verify explore --protocol-version v0.3 --deals N --omit oracle,supersede --symmetry=false
 *
 * and is the baseline for its speed. If the two differ, change this file, never the model.
 * It leaves out the messages that change nothing, and those that lead where another does.
 */
#ifndef N
#define N 4
#endif
#define FUNDS (N > 1 -> N - 1 : 1)
#define EXPIRES 3
#define DEADLINE 2

mtype = { None, Offered, Accepted, Held, Adjudicating, Settling, Settled, Expired, Refused, Breach, Pass, Fail, Missing, Paid, Refunded };
mtype state[N] = None;
mtype audit[N];  /* stands for the evidence too */
mtype cash[N];   /* Held, Paid or Refunded, once there has been a hold */
byte left[N], tries[N], funds = FUNDS, earned;
hidden byte j;

#define open(i) (state[i] == Offered || state[i] == Accepted || state[i] == Held || state[i] == Adjudicating || state[i] == Settling)
inline close(i, how) {
  if
  :: cash[i] == Held && audit[i] == Pass -> earned++; cash[i] = Paid
  :: cash[i] == Held && audit[i] != Pass -> funds++; cash[i] = Refunded
  :: else
  fi;
  left[i] = 0; tries[i] = 0; audit[i] = 0; state[i] = how
}
inline enter(i, s) { state[i] = s; left[i] = DEADLINE }

active [N] proctype deal() {
end: do
  :: d_step { state[_pid] == None -> state[_pid] = Offered; left[_pid] = EXPIRES }
  :: d_step { state[_pid] == Offered -> state[_pid] = Accepted }
  :: d_step { state[_pid] == Offered || state[_pid] == Accepted -> close(_pid, Refused) }
  :: d_step { state[_pid] == Accepted && funds > 0 -> funds--; cash[_pid] = Held; enter(_pid, Held) }
  :: d_step { state[_pid] == Held -> audit[_pid] = Pass; enter(_pid, Adjudicating) }
  :: d_step { state[_pid] == Held -> audit[_pid] = Fail; enter(_pid, Adjudicating) }
  :: d_step { state[_pid] == Held -> audit[_pid] = Missing; enter(_pid, Adjudicating) }
  :: d_step { state[_pid] == Adjudicating ->
       if
       :: audit[_pid] == Pass -> enter(_pid, Settling)
       :: audit[_pid] == Missing && tries[_pid] < 2 -> tries[_pid]++; audit[_pid] = 0; enter(_pid, Held)
       :: else -> close(_pid, Breach)
       fi }
  :: d_step { state[_pid] == Settling -> close(_pid, Settled) }
  :: d_step { open(_pid) -> close(_pid, Breach) }  /* changed terms */
  od
}

active proctype clock() {
end: do
  :: d_step {
       for (j : 0 .. N - 1) {
         if
         :: open(j) && left[j] > 1 -> left[j]--
         :: open(j) && left[j] == 1 ->
              if
              :: state[j] == Offered || state[j] == Accepted -> close(j, Expired)
              :: else -> close(j, Breach)
              fi
         :: else
         fi
       };
       assert(funds + earned <= FUNDS) }
  od
}
