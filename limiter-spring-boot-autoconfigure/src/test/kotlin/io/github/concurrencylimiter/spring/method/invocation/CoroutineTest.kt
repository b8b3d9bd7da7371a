package io.github.concurrencylimiter.spring.method.invocation

import io.github.concurrencylimiter.CallRejectedException
import io.github.concurrencylimiter.ConcurrencyLimiter
import io.github.concurrencylimiter.Rejection
import io.github.concurrencylimiter.spring.ConcurrencyLimited
import io.github.concurrencylimiter.spring.method.Apps
import java.io.IOException
import java.util.concurrent.atomic.AtomicInteger
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.Deferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.retry
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.springframework.boot.test.context.FilteredClassLoader

class CoroutineTest {

    open class Stock {
        @ConcurrencyLimited("queued") open suspend fun <T> queued(work: suspend () -> T): T = work()

        @ConcurrencyLimited("queued") open fun stream(work: Flow<Int>): Flow<Int> = work

        @ConcurrencyLimited("queued") open suspend fun suspendingStream(work: Flow<Int>): Flow<Int> = work

        @ConcurrencyLimited("queued") open fun <T> deferred(work: Deferred<T>): Deferred<T> = work

        @ConcurrencyLimited("shut") open suspend fun shut(): String = "live"

        @ConcurrencyLimited(name = "shut", fallbackMethod = "suspending")
        open suspend fun withSuspendingFallback(product: String): String = "live"

        @ConcurrencyLimited(name = "shut", fallbackMethod = "plain")
        open suspend fun withPlainFallback(): String = "live"

        @ConcurrencyLimited(name = "shut", fallbackMethod = "noStream") open fun shutStream(): Flow<Int> = flowOf(1)

        private suspend fun suspending(product: String, rejection: Rejection): String {
            delay(1)
            return "$product ${rejection.reason()}"
        }

        private fun plain(): String = "plain"

        private fun noStream(): Flow<Int> = flowOf(0)
    }

    @Test
    fun onlyTheSuspendFunctionThatReturnsAFlowIsWarnedOf() {
        assertThat(Apps.warningsOf(Apps.with(Stock::class.java)).single())
            .contains("Stock.suspendingStream(", "Remove suspend")
    }

    @Test
    fun permitIsHeldAcrossADelay() = withStock { stock, queued ->
        val running = stock.queued {
            delay(20)
            queued.stats().running()
        }

        assertThat(running).isOne()
        assertThat(queued.stats().running()).isZero()
    }

    @Test
    fun waiterSuspendsAndKeepsItsCoroutineContext() = withStock { stock, queued ->
        val taken = queued.acquire()
        val waiter =
            async(CoroutineName("waiter"), UNDISPATCHED) {
                stock.queued { currentCoroutineContext()[CoroutineName]?.name }
            }
        assertThat(queued.stats().waiting()).isOne()

        taken.close()

        assertThat(waiter.await()).isEqualTo("waiter")
    }

    @Test
    fun cancellingFreesAPlaceAndAPermit() = withStock { stock, queued ->
        val (running, waiting) = List(2) { launch(start = UNDISPATCHED) { stock.queued { awaitCancellation() } } }
        assertThat(queued.stats().waiting()).isOne()

        waiting.cancelAndJoin()
        running.cancelAndJoin()

        assertThat(queued.stats().cancelled()).isOne()
        assertThat(queued.stats().running()).isZero()
    }

    @Test
    fun cancelledWorkKeepsItsPermitUntilItHasEnded() = withStock { stock, queued ->
        val ways =
            listOf<suspend (suspend () -> Int) -> Unit>(
                { work -> stock.queued(work) },
                { work -> withContext(Dispatchers.Default) { stock.queued(work) } },
                { work -> withContext(Dispatchers.Unconfined) { stock.queued(work) } },
                { work -> stock.stream(flow { emit(work()) }).toList() },
                { work ->
                    val result = stock.deferred(async { work() })
                    try {
                        result.await()
                    } finally {
                        result.cancel()
                    }
                },
            )
        for (way in ways) {
            val (started, cancelled, mayEnd) = List(3) { CompletableDeferred<Unit>() }
            val first = launch {
                way {
                    try {
                        started.complete(Unit)
                        awaitCancellation()
                    } finally {
                        cancelled.complete(Unit)
                        withContext(NonCancellable) { mayEnd.await() }
                    }
                }
            }
            try {
                started.await()
                val second = async(start = UNDISPATCHED) { stock.queued { mayEnd.isCompleted } }

                first.cancel()
                cancelled.await()

                assertThat(queued.stats().waiting()).isOne()
                mayEnd.complete(Unit)
                assertThat(second.await()).isTrue()
            } finally {
                mayEnd.complete(Unit)
            }
        }
    }

    @Test
    fun cancellingAtAnyMomentNeverLetsTwoRun() = withStock { stock, _ ->
        val (running, most) = List(2) { AtomicInteger() }
        withContext(Dispatchers.Default) {
            repeat(3_000) { round ->
                val call =
                    launch(if (round % 2 == 0) Dispatchers.Default else Dispatchers.Unconfined) {
                        stock.queued {
                            most.accumulateAndGet(running.incrementAndGet(), Math::max)
                            withContext(NonCancellable) { repeat(3) { yield() } }
                            running.decrementAndGet()
                        }
                    }
                repeat(round % 5) { yield() }
                call.cancel()
            }
        }
        stock.queued {}

        assertThat(most.get()).isOne()
    }

    @Test
    fun flowRunsInItsCollectorsContextAndNoFurtherThanItIsCollected() = withStock { stock, queued ->
        var produced = 0
        val work = flow {
            while (true) {
                produced++
                emit(currentCoroutineContext()[CoroutineName]?.name.orEmpty().length)
            }
        }
        val taken = queued.acquire()
        val waiter = async(CoroutineName("waiter"), UNDISPATCHED) { stock.stream(work).first() }
        assertThat(queued.stats().waiting()).isOne()
        taken.close()

        assertThat(waiter.await()).isEqualTo("waiter".length)
        assertThat(withContext(CoroutineName("tea")) { stock.stream(work).first() }).isEqualTo("tea".length)
        assertThat(produced).isEqualTo(2)
        assertThat(queued.stats().running()).isZero()
    }

    @Test
    fun flowThatIsCancelledWhileItWaitsLeavesTheQueueAndOneThatFailsCanBeRetried() = withStock { stock, queued ->
        queued.acquire().use {
            launch(start = UNDISPATCHED) { stock.stream(flowOf(1)).toList() }.cancelAndJoin()
            assertThat(queued.stats().cancelled()).isOne()
        }
        var attempts = 0
        val flaky = flow { if (++attempts < 3) throw IOException() else emit(attempts) }

        assertThat(stock.stream(flaky).retry(2).toList()).containsExactly(3)
    }

    @Test
    fun nullUnitAndExceptionsPassThrough() = withStock { stock, _ ->
        assertThat(stock.queued<String?> { null }).isNull()
        assertThat(runCatching { stock.queued { delay(1) } }.isSuccess).isTrue()
        assertThat(runCatching { stock.queued { throw IOException("broken") } }.exceptionOrNull())
            .isInstanceOf(IOException::class.java)
    }

    @Test
    fun flowHoldsItsPermitUntilItEnds() = withStock { stock, queued ->
        val work = flow {
            repeat(2) {
                delay(1)
                emit(queued.stats().running())
            }
        }

        assertThat(stock.stream(work).toList()).containsExactly(1, 1)
        assertThat(stock.suspendingStream(work).toList()).containsExactly(1, 1)
    }

    @Test
    fun rejectionIsThrownOrFallsBack() = withStock { stock, _ ->
        assertThat(runCatching { stock.shut() }.exceptionOrNull()).isInstanceOf(CallRejectedException::class.java)
        assertThat(stock.withSuspendingFallback("tea")).isEqualTo("tea FULL")
        assertThat(stock.withPlainFallback()).isEqualTo("plain")
        assertThat(stock.shutStream().toList()).containsExactly(0)
    }

    @Test
    fun missingReactorBridgeStopsTheStart() {
        Apps.assertMistake(
                Apps.with(Stock::class.java).withClassLoader(FilteredClassLoader("kotlinx.coroutines.reactor"))
            )
            .contains("without org.jetbrains.kotlinx:kotlinx-coroutines-reactor")
    }

    private fun withStock(check: suspend CoroutineScope.(Stock, ConcurrencyLimiter) -> Unit) {
        Apps.run(Apps.with(Stock::class.java)) { context ->
            runBlocking {
                withTimeout(Apps.PATIENCE.toMillis()) {
                    check(context.getBean(Stock::class.java), Apps.limiter(context, "queued"))
                }
            }
        }
    }
}
