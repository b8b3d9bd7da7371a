package io.github.concurrencylimiter.internal.call;

import java.lang.StackWalker.StackFrame;
import java.util.Iterator;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.stream.Stream;

/**
 * Where other tasks begin on a thread's stack.
 *
 * <p>A {@link ForkJoinPool}'s thread that waits in {@code join()} runs other tasks meanwhile, on top of the one that waits.
 * They are not inside that one, so they must see neither its context nor its permits. Only the stack shows them, and
 * reading it takes microseconds, so it is read only on such a thread, and never for the base call itself.
 *
 * @param depth grows with each task that runs on top of another
 * @param hidesBaseCall whether such a task lies between here and the thread's base call, if it has one
 */
record PoolStack(int depth, boolean hidesBaseCall) {

    static final PoolStack FLAT = new PoolStack(0, false);

    static PoolStack ofThisThread() {
        return Thread.currentThread() instanceof ForkJoinWorkerThread
                ? StackWalker.getInstance().walk(PoolStack::read)
                : FLAT;
    }

    private static PoolStack read(Stream<StackFrame> innermostFirst) {
        int depth = 0;
        boolean hidesBaseCall = false;
        StackFrame callee = null;
        for (Iterator<StackFrame> frames = innermostFirst.iterator(); frames.hasNext(); ) {
            StackFrame frame = frames.next();
            if (runsOtherTasks(frame)) {
                depth++;
            } else if (depth > 0 && callee != null && BlockingCalls.runsBaseCall(frame, callee)) {
                hidesBaseCall = true;
            }
            callee = frame;
        }
        return new PoolStack(depth, hidesBaseCall);
    }

    /** {@code helpComplete} runs only parts of the task that it waits for, such as those of a parallel stream. */
    private static boolean runsOtherTasks(StackFrame frame) {
        return frame.getClassName().startsWith(ForkJoinPool.class.getName())
                && frame.getMethodName().startsWith("help")
                && !frame.getMethodName().equals("helpComplete");
    }
}
