package io.github.concurrencylimiter.spring.aspect

import io.github.concurrencylimiter.CallRejectedException
import io.github.concurrencylimiter.ConcurrencyLimiter
import io.github.concurrencylimiter.Rejection
import io.github.concurrencylimiter.spring.ConcurrencyLimited
import java.io.IOException
import kotlinx.coroutines.CoroutineName
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeout
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.springframework.boot.test.context.FilteredClassLoader

class CoroutineTest {

    open class Stock {
        @ConcurrencyLimited("queued") open suspend fun <T> queued(work: suspend () -> T): T = work()

        @ConcurrencyLimited("queued") open fun stream(work: Flow<Int>): Flow<Int> = work

        @ConcurrencyLimited("queued") open suspend fun suspendingStream(work: Flow<Int>): Flow<Int> = work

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
