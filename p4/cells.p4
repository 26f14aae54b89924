// The operations on registers, which each target implements in its operations.p4. An operation is a
// control that is instantiated with its register. Applying it is one atomic access to one cell.
//
//   Read16, Read32           the value of a register of one cell
//   MatchToken               whether that value is the given token
//   AddIfBelow               adds 1 if the value is below a limit and the ring's size, and says so
//   TakeIfNotEmpty           subtracts 1 unless the value is 0, and says whether it did
//   TakeAndCount             does the same, but gives the value before
//   Increase, Decrease       change the value by a number of tasks
//   AddToTotal               does the same to a statistic
//   ReadPointer              a ring's pointer
//   FetchAndIncrement        moves a pointer on, and gives its value before
//   DecrementAndFetch        moves a pointer back, and gives its value after
//   Record, LookUp           write and read the rack of a node
//   Field8, Field32          store, load or exchange a field, as a cell_t says
//   TaskField16 to 64        do the same, but store from one field and load into another
//   WaiterField8 to 64       store or load a field
//
// A cell_t has an `access`, and an `index` that LocateTask or LocateWaiter sets. The access is
// chosen at run time because an ASIC has one place in its pipeline for each register. Calls and
// needs use four more operations, which only the PNA target has.

typedef bit<8> access_t;
const access_t ACCESS_NONE = 0;
const access_t ACCESS_STORE = 1;
const access_t ACCESS_LOAD = 2;
const access_t ACCESS_EXCHANGE = 3;

typedef bit<8> ring_t;  // a queue's priority, or 0 for the ring of parked requests

const count_t TASK_CELLS = (count_t)PRIORITIES * QUEUE_SIZE;
